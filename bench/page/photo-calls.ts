// The calls that take a photo.

import { createEngine } from "ridgeprint";
import { imageDataOf } from "./pixels.ts";
import { bytesAt } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

/** `extract` and `assess` on each photo. A first pass over them all warms the engine, and is not timed. */
export async function photoCalls(urls: string[]): Promise<Times> {
  const engine = await createEngine({ backend: "cpu" });
  const watches = [new Stopwatch(), new Stopwatch()] as const;
  for (const watch of watches) {
    for (const url of urls) {
      const file = await bytesAt(url);
      const [pixels, bitmap] = [await imageDataOf(file), await createImageBitmap(new Blob([file]))];
      await watch.time("extract from the JPEG", () => engine.extract(file));
      await watch.time("extract from ImageData", () => engine.extract(pixels));
      await watch.repeat("assess ImageData", 5, () => engine.assess(pixels));
      await watch.time("assess an ImageBitmap", () => engine.assess(bitmap));
      bitmap.close();
    }
  }
  return watches[1].times;
}
