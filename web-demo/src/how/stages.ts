import type { Analysis } from "ridgeprint";
import { find, part } from "../dom.js";
import { drawAligned, drawGrey, drawOriginal, prepare, sureMinutiae } from "../print/drawing.js";
import { count, degrees } from "../words.js";

const EMBEDDING_COLUMNS = 16;

export function clearStages(list: HTMLElement): void {
  list.hidden = true;
  for (const canvas of list.querySelectorAll("canvas")) canvas.width = 0;
  for (const link of list.querySelectorAll("a")) URL.revokeObjectURL(link.href);
}

export function showStages(
  list: HTMLElement,
  fileName: string,
  analysis: Analysis,
  original: ImageBitmap,
): void {
  const { template, aligned, quality, radians, dpi, iso, fingertips } = analysis;
  const bytes = template.toBytes();

  /** Writes a stage's text and link, and gives its canvas. */
  function stage(name: string, text: string, download?: Uint8Array): HTMLCanvasElement {
    const card = part(list, `[data-stage=${name}]`);
    part(card, "p").textContent = text;
    if (download) {
      const link = find(card, "a", HTMLAnchorElement);
      link.href = URL.createObjectURL(new Blob([download.slice()]));
      link.download = `${fileName.replace(/(?<=.)\.\w+$/, "")}.${link.dataset.extension ?? ""}`;
    }
    return find(card, "canvas", HTMLCanvasElement);
  }

  const size = `The file holds ${String(original.width)} × ${String(original.height)} pixels`;
  const [read, aligning] =
    fingertips.length > 0
      ? [
          `${size}. It is a photo, in which a network finds ${count(fingertips.length, "fingertip")}.`,
          "Each fingertip is turned upright, unrolled and mirrored, as a reader would see it. This is the clearest.",
        ]
      : [
          `${size}, read at ${String(dpi)} dpi.`,
          `The contrast is evened out. A network finds the finger, and turns it upright by ${degrees(radians)}.`,
        ];
  drawOriginal(stage("read", read), original, fingertips);
  drawGrey(stage("align", aligning), aligned);

  const minutiae = count(sureMinutiae(aligned).length, "place");
  const found = `Ridges end or fork in ${minutiae}. The print's quality is ${String(quality)} out of 100.`;
  drawAligned(stage("minutiae", found, iso), aligned, 0.65);

  const described =
    `These ${String(template.embedding.length)} numbers sum up the finger. With a code for each patch of skin, ` +
    `they make the ${bytes.length.toLocaleString("en")}-byte template.`;
  drawEmbedding(stage("describe", described, bytes), template.embedding);
  list.hidden = false;
}

function drawEmbedding(canvas: HTMLCanvasElement, embedding: Float32Array): void {
  const rows = embedding.length / EMBEDDING_COLUMNS;
  const [width, height] = [10, 6];
  const context = prepare(canvas, { width: width * EMBEDDING_COLUMNS, height: height * rows });
  // The values of a unit vector are typically this large.
  const typical = 1 / Math.sqrt(embedding.length);
  embedding.forEach((value, index) => {
    const strength = Math.min(1, Math.abs(value) / (2 * typical));
    context.fillStyle = `rgb(${value < 0 ? "224 110 30" : "17 140 128"} / ${String(strength)})`;
    const [column, row] = [index % EMBEDDING_COLUMNS, Math.floor(index / EMBEDDING_COLUMNS)];
    context.fillRect(width * column + 0.35, height * row + 0.35, width - 0.7, height - 0.7);
  });
}
