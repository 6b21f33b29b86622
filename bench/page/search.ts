// A stored gallery's search, beside the scan that one would write by hand.

import { createEngine, type Template } from "ridgeprint";
import { bytesAt, type LabelledPrint, unlessRefused } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

const DIMENSIONS = 512;
const SCAN_TOP = 50;
const WARM_UP_PROBES = 3;

interface Results {
  size: number;
  opening: Times<"copy" | "open" | "first">;
  searches: Times<"search" | "scan">;
  /** Probes for which the scan's list has an entry with the cosine of the search's best candidate. */
  agreed: number;
}

export async function againstScan(
  galleryUrl: string,
  embeddingsUrl: string,
  prints: LabelledPrint[],
): Promise<Results> {
  const engine = await createEngine({ backend: "cpu" });
  const opening = new Stopwatch<"copy" | "open" | "first">();
  const from = await (await fetch(galleryUrl, { cache: "no-store" })).blob();
  await (await opening.time("copy", () => engine.openGallery("bench", { from }))).close();
  const gallery = await opening.time("open", () => engine.openGallery("bench"));
  if (gallery.model !== engine.model) throw new Error("the gallery is another model's; make it again");
  const vectors = unitRows(await bytesAt(embeddingsUrl));
  if (vectors.length !== gallery.size * DIMENSIONS) throw new Error("embeddings.npy is another gallery's");

  const probes: Template[] = [];
  for (const { url } of prints) {
    const template = await engine.extract(await bytesAt(url)).catch(unlessRefused);
    if (template) probes.push(template);
  }
  for (const probe of probes.slice(0, WARM_UP_PROBES)) {
    await opening.time("first", () => gallery.search(probe));
    scan(vectors, probe.embedding);
  }

  const watch = new Stopwatch<"search" | "scan">();
  let agreed = 0;
  for (const probe of probes) {
    const found = { best: NaN, nearest: [] as { cosine: number }[] };
    await watch.race({
      search: async () => (found.best = (await gallery.search(probe))[0]?.cosine ?? NaN),
      scan: () => (found.nearest = scan(vectors, probe.embedding)),
    });
    if (found.nearest.some(({ cosine }) => Math.abs(cosine - found.best) < 1e-5)) agreed++;
  }
  return { size: gallery.size, opening: opening.times, searches: watch.times, agreed };
}

/** The rows of a version 1 `.npy` file of signed bytes, each scaled to unit length. */
function unitRows(file: Uint8Array<ArrayBuffer>): Float32Array {
  const vectors = new Float32Array(
    new Int8Array(file.buffer, 10 + new DataView(file.buffer).getUint16(8, true)),
  );
  for (let start = 0; start < vectors.length; start += DIMENSIONS) {
    const row = vectors.subarray(start, start + DIMENSIONS);
    const length = Math.sqrt(row.reduce((sum, value) => sum + value * value, 0));
    row.set(row.map((value) => value / length));
  }
  return vectors;
}

function scan(vectors: Float32Array, probe: Float32Array): { row: number; cosine: number }[] {
  const nearest: { row: number; cosine: number }[] = [];
  let least = -Infinity;
  for (let start = 0; start < vectors.length; start += DIMENSIONS) {
    let cosine = 0;
    for (let at = 0; at < DIMENSIONS; at++) cosine += (vectors[start + at] as number) * (probe[at] as number);
    if (cosine <= least) continue;
    nearest.push({ row: start / DIMENSIONS, cosine });
    nearest.sort((a, b) => b.cosine - a.cosine).splice(SCAN_TOP);
    least = nearest[SCAN_TOP - 1]?.cosine ?? least;
  }
  return nearest;
}
