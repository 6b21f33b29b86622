import type { Region } from "ridgeprint";
import { prepare } from "../print/drawing.js";
import type { Slot } from "../print/slot.js";
import { count } from "../words.js";

type Point = Region["a"];

const PATCH_PIXELS = 8;
const LINES = 9;

/** A layer over two slots that tints the patches on which they agree, and joins some by lines. */
export class Links {
  readonly #canvas: HTMLCanvasElement;
  readonly #slots: [Slot, Slot];
  #regions: Region[] = [];

  constructor(canvas: HTMLCanvasElement, first: Slot, second: Slot) {
    this.#canvas = canvas;
    this.#slots = [first, second];
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  show(regions: Region[]): void {
    this.#regions = regions;
    this.#canvas.hidden = regions.length === 0;
    this.#canvas.ariaLabel = `${count(regions.length, "matching region")}, joined across the two prints`;
    this.#draw();
  }

  #draw(): void {
    const frame = this.#canvas.getBoundingClientRect();
    const context = prepare(this.#canvas, frame, devicePixelRatio);
    const [first, second] = this.#slots.map((slot) => placement(slot, frame));
    if (!first || !second) return;

    const heights = this.#regions.map(({ a }) => a.y);
    const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
    const colour = ({ a }: Region): string =>
      `hsl(${String(150 + (130 * (a.y - top)) / (bottom - top || 1))} 95% 40%)`;

    context.globalAlpha = 0.3;
    for (const region of this.#regions) {
      context.fillStyle = colour(region);
      for (const { x, y, side } of [first(region.a), second(region.b)])
        context.fillRect(x - side / 2, y - side / 2, side, side);
    }

    context.globalAlpha = 1;
    for (const region of spreadOut(this.#regions)) {
      const [from, to] = [first(region.a), second(region.b)];
      const path = new Path2D();
      path.moveTo(from.x, from.y);
      path.lineTo(to.x, to.y);
      const dots = new Path2D();
      for (const { x, y, side } of [from, to]) {
        dots.moveTo(x + side / 3, y);
        dots.arc(x, y, side / 3, 0, 2 * Math.PI);
      }
      path.addPath(dots);
      // A white edge keeps the line clear over ridges, and over a dark page.
      Object.assign(context, { strokeStyle: "#fffc", lineWidth: from.side / 3.5 }).stroke(path);
      Object.assign(context, { strokeStyle: colour(region), lineWidth: from.side / 7 }).stroke(path);
      Object.assign(context, { fillStyle: colour(region) }).fill(dots);
    }
  }
}

/** Where in `frame` a patch of a slot's picture is, and how large. The picture is centred, and fits its box. */
function placement(slot: Slot, frame: DOMRect): ((patch: Point) => Point & { side: number }) | undefined {
  if (!slot.analysis) return undefined;
  const { width, height } = slot.analysis.aligned;
  const box = slot.canvas.getBoundingClientRect();
  const scale = Math.min(box.width / width, box.height / height);
  return ({ x, y }) => ({
    x: box.x - frame.x + box.width / 2 + (x + 0.5 - width / 2) * scale,
    y: box.y - frame.y + box.height / 2 + (y + 0.5 - height / 2) * scale,
    side: PATCH_PIXELS * scale,
  });
}

/** The surest region of each horizontal band. A line for every patch would hide the prints. */
function spreadOut(regions: Region[]): Region[] {
  const sorted = regions.toSorted((one, other) => one.a.y - other.a.y);
  const edge = (band: number): number => Math.round((band * sorted.length) / LINES);
  return Array.from({ length: LINES }, (_, band) => sorted.slice(edge(band), edge(band + 1))).flatMap(
    (band) => band.toSorted((one, other) => other.similarity - one.similarity).slice(0, 1),
  );
}
