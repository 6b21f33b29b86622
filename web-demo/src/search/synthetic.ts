import type { Template } from "ridgeprint";
import { make } from "../dom.js";
import { ready } from "../engine.js";
import { prepare } from "../print/drawing.js";
import { fetchSample } from "../print/samples.js";

/** The layout of `samples/gallery.webp`. */
const SHEET = { columns: 10, firstFinger: 101, width: 176, height: 208, dpi: 250 };
export const SYNTHETIC_PRINTS = 100;

export interface SyntheticPrint {
  id: string;
  print: Template;
  picture: HTMLCanvasElement;
}

/** The gallery's synthetic fingers, cut from one sheet and extracted here. */
export async function* syntheticPrints(): AsyncGenerator<SyntheticPrint> {
  const { columns, firstFinger, width, height, dpi } = SHEET;
  const [engine, sheet] = await Promise.all([ready, fetchSample("gallery.webp").then(createImageBitmap)]);
  for (let index = 0; index < SYNTHETIC_PRINTS; index++) {
    const id = `Synthetic finger ${String(firstFinger + index)}`;
    const picture = make("canvas", { title: id });
    const [left, top] = [width * (index % columns), height * Math.floor(index / columns)];
    prepare(picture, SHEET, 1).drawImage(sheet, -left, -top);
    yield { id, picture, print: await engine.extract(picture, { dpi }) };
  }
}
