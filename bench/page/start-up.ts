import { createEngine } from "ridgeprint";
import { bytesAt, unlessRefused } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

/** Extractions after which the browser has optimised the module, and as many to time. */
const RUNS = 15;

type Step = "create" | "first" | "warming" | "warm";

/** The first template of a new page, and then the same print when all is warm. Nothing if it is refused. */
export async function startUp(url: string): Promise<Times<Step> | undefined> {
  const [file, watch] = [await bytesAt(url), new Stopwatch<Step>()];
  const { engine, template } = await watch.time("first", async () => {
    const engine = await watch.time("create", () => createEngine({ backend: "cpu" }));
    return { engine, template: await engine.extract(file).catch(unlessRefused) };
  });
  if (!template) return undefined;
  await watch.repeat("warming", RUNS, () => engine.extract(file));
  await watch.repeat("warm", RUNS, () => engine.extract(file));
  return watch.times;
}
