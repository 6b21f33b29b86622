// The calls that need no storage.

import { createEngine, type ImageSource, Template } from "ridgeprint";
import { canvasOf, greyOf, imageDataOf } from "./pixels.ts";
import { bytesAt, unlessRefused } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

export interface Scan {
  url: string;
  /** Left out, it is the file's own. */
  dpi?: number;
}

const RUNS = 7;
const WARM_UP_RUNS = 3;

/** `extract` on each file's bytes. */
export async function fileCalls(scans: Record<string, Scan>): Promise<Times> {
  const [engine, watch] = [await createEngine({ backend: "cpu" }), new Stopwatch()];
  for (const [name, { url, dpi }] of Object.entries(scans)) {
    const file = await bytesAt(url);
    await warmThenTime(watch, name, () => engine.extract(file, { dpi }));
  }
  return watch.times;
}

/** `extract` on one PNG in each of the other forms that a page may hold it, and `analyse`. */
export async function pixelCalls({ url, dpi }: Scan): Promise<Times> {
  const [engine, watch, file] = [await createEngine({ backend: "cpu" }), new Stopwatch(), await bytesAt(url)];
  const [blob, imageData] = [new Blob([file]), await imageDataOf(file)];
  const grey = greyOf(imageData);
  const sources: Record<string, ImageSource> = {
    "a Blob": blob,
    "a data: URL": `data:image/png;base64,${btoa(Array.from(file, (byte) => String.fromCharCode(byte)).join(""))}`,
    ImageData: imageData,
    "an ImageBitmap": await createImageBitmap(blob),
    "a canvas": (await canvasOf(file)).canvas,
    "grey pixels": grey,
  };
  for (const [name, source] of Object.entries(sources))
    await warmThenTime(watch, `extract from ${name}`, () => engine.extract(source, { dpi }));
  await warmThenTime(watch, "analyse a PNG", () => engine.analyse(file, { dpi }));
  const blank = { ...grey, pixels: grey.pixels.map(() => 255), dpi };
  await warmThenTime(watch, "extract from blank pixels", () => engine.extract(blank).catch(unlessRefused));
  const noise = { ...grey, pixels: grey.pixels.map(() => 256 * Math.random()), dpi };
  await warmThenTime(watch, "extract from noise", () => engine.extract(noise).catch(unlessRefused));
  return watch.times;
}

/** The calls whose input has only one size. */
export async function templateCalls(first: string, second: string): Promise<Times> {
  const [engine, watch] = [await createEngine({ backend: "cpu" }), new Stopwatch()];
  const [a, b] = [await engine.extract(await bytesAt(first)), await engine.extract(await bytesAt(second))];
  await watch.repeat("compare", 200, () => engine.compare(a, b));
  await watch.repeat("regions", 200, () => engine.regions(a, b));
  await watch.repeat("Template to bytes and back", 200, () => Template.fromBytes(a.toBytes()));
  await watch.repeat("The same, and its embedding", 200, () => Template.fromBytes(a.toBytes()).embedding);
  return watch.times;
}

async function warmThenTime(watch: Stopwatch, name: string, work: () => Promise<unknown>): Promise<void> {
  for (let run = 0; run < WARM_UP_RUNS; run++) await work();
  await watch.repeat(name, RUNS, work);
}
