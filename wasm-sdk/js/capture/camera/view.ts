import type { Sight } from "./capture.js";
import { STYLE } from "./style.js";

/** Four fingers that point up, in a square of 100. They run off its foot. */
const OUTLINE = [30, 16, 22, 40]
  .map((tip, finger) => `M${String(8 + 21 * finger)} 200V${String(tip)}a10.5 10.5 0 0 1 21 0V200`)
  .join("");

/** The element's shadow tree. It is built without markup or inline styles, which a strict policy forbids. */
export class View {
  readonly video = html("video", { "aria-hidden": "true" });
  readonly advice = html("p", { part: "advice", role: "status" });
  readonly toggle = html("button", { part: "button toggle", type: "button" });
  readonly pick = html("button", { part: "button pick", type: "button" });
  readonly picker = html("input", { type: "file", accept: "image/*", capture: "environment", hidden: "" });
  readonly group = html("div", { part: "controls", role: "group" });
  readonly #viewfinder = html("div", { part: "viewfinder", hidden: "" });
  readonly #marks = svg("svg", { "aria-hidden": "true" });

  constructor(root: ShadowRoot) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    const guide = svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" });
    guide.append(svg("path", { part: "outline", d: OUTLINE }));
    this.#viewfinder.append(this.video, guide, this.#marks);
    this.group.append(this.toggle, this.pick, this.picker);
    root.append(this.#viewfinder, this.advice, this.group);
  }

  showViewfinder(isShown: boolean): void {
    this.#viewfinder.hidden = !isShown;
    this.#marks.replaceChildren();
  }

  draw({ width, height, facesUser, fingertips, usable }: Sight): void {
    this.#viewfinder.classList.toggle("mirrored", facesUser);
    this.#viewfinder.style.setProperty("--shape", String(width / height));
    this.#marks.setAttribute("viewBox", `0 0 ${String(width)} ${String(height)}`);
    const part = usable ? "fingertip usable" : "fingertip";
    this.#marks.replaceChildren(
      ...fingertips.map(({ centre, radius }) =>
        svg("circle", { part, cx: centre.x, cy: centre.y, r: radius }),
      ),
    );
  }
}

type Attributes = Record<string, string | number>;

function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes,
): HTMLElementTagNameMap[Tag] {
  return withAttributes(document.createElement(tag), attributes);
}

function svg(tag: string, attributes: Attributes): SVGElement {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

function withAttributes<T extends Element>(element: T, attributes: Attributes): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
