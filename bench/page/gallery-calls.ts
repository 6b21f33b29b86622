// A stored gallery's calls, with templates.

import { createEngine, Template } from "ridgeprint";
import { bytesAt } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

const RUNS = 15;
const TEMPLATE_LENGTH = 4096;

/** `crowdUrl` has the templates to fill it with, end to end. */
export async function galleryCalls(crowdUrl: string, printUrl: string): Promise<Times> {
  const [engine, watch] = [await createEngine({ backend: "cpu" }), new Stopwatch()];
  const [crowd, probe] = [await bytesAt(crowdUrl), await engine.extract(await bytesAt(printUrl))];
  const entries = Array.from({ length: crowd.length / TEMPLATE_LENGTH }, (_, index) => ({
    id: String(index),
    print: Template.fromBytes(crowd.subarray(index * TEMPLATE_LENGTH, (index + 1) * TEMPLATE_LENGTH)),
  }));

  let gallery = await watch.time("create", () => engine.openGallery("bench"));
  await watch.time("add all", () => gallery.add(entries));
  await watch.repeat("add one", RUNS, (run) => gallery.add(`one ${String(run)}`, probe));
  await watch.repeat("search", RUNS, () => gallery.search(probe));
  await watch.repeat("search for the top 1,000", 3, () => gallery.search(probe, { top: 1000 }));
  await watch.repeat("remove", RUNS, (run) => gallery.remove(String(run)));
  for (let run = 0; run < 3; run++) {
    const from = await watch.time("save", () => gallery.save());
    await gallery.close();
    gallery = await watch.time("open", () => engine.openGallery("bench"));
    await (await watch.time("open a file in memory", () => engine.openGallery(from))).close();
    const copy = await watch.time("copy a file in", () => engine.openGallery("copy", { from }));
    await watch.time("destroy", () => copy.destroy());
  }
  await gallery.destroy();
  const inMemory = await engine.openGallery();
  await watch.time("add all, in memory", () => inMemory.add(entries));
  return watch.times;
}
