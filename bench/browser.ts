// Ridgeprint beside NBIS in Chromium, with its start-up and download: `tsx bench/browser.ts DIR...`.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { mustExist, printsIn, stop } from "./harness/inputs.ts";
import { figure, median, printRace, printTable, spread } from "./harness/report.ts";
import { inChromium, type Session } from "./harness/session.ts";
import { DIST, ROOT } from "./harness/site.ts";
import type { LabelledPrint } from "./page/prints.ts";

/** The same prints as `ridgeprint bench`. */
const PRINTS_PER_FOLDER = 40;
const FRESH_PAGES = 14;

const folders = process.argv.slice(2);
if (folders.length === 0) stop("usage: tsx bench/browser.ts DIR...");
const baseline = mustExist(join(ROOT, "baseline/pkg"), "run `make peer`");

await inChromium(async (session) => {
  const prints = printsIn(session.site, folders, PRINTS_PER_FOLDER);
  await raceNbis(session, prints);
  await timeStartUp(session, prints);
});
weighDownloads();

async function raceNbis({ site, run }: Session, prints: LabelledPrint[]): Promise<void> {
  site.addFolder(baseline, "/baseline");
  const results = await run("againstNbis", "/baseline/bindings.js", prints);
  const stages = [
    ["File to template", results.extraction],
    ["Impostor pair", results.impostor],
    ["Genuine pair", results.genuine],
  ] as const;
  printRace(
    "NBIS",
    stages.flatMap(([stage, { sdk, bare, nbis }]) => [
      [`${stage}, public call`, sdk, nbis],
      [`${stage}, bare wasm`, bare, nbis],
    ]),
  );
  console.log(`
A public extraction includes its trip to the worker. Bare wasm and NBIS run on the page's own thread.
Both sides decode the file. Prints left out because either side refused them: ${String(results.refused)}.
Ridgeprint's wasm memory after all the others: ${figure(results.memoryBytes / 1e6)} MB.`);
}

/** This follows the race, which leaves the package and the prints in the browser's cache. */
async function timeStartUp({ site, run }: Session, prints: LabelledPrint[]): Promise<void> {
  const step = Math.ceil(prints.length / FRESH_PAGES);
  const requests = site.requests;
  const pages: Record<"create" | "first" | "warm", number>[] = [];
  for (const { url } of prints.filter((_, index) => index % step === 0)) {
    const times = await run("startUp", url);
    if (times)
      pages.push({ create: median(times.create), first: median(times.first), warm: median(times.warm) });
  }
  if (site.requests > requests) throw new Error("the browser did not keep the package in its cache");
  const multiples = pages.map(({ first, warm }) => first / warm);
  printTable(
    [`In ${String(pages.length)} new tabs, with assets cached`, "Median / p95"],
    [
      ["createEngine", spread(pages.map(({ create }) => create))],
      ["createEngine and the first template", spread(pages.map(({ first }) => first))],
      ["A warm extraction of the same print", spread(pages.map(({ warm }) => warm))],
      ["To the first template, in warm extractions", spread(multiples, "times")],
    ],
  );
}

function weighDownloads(): void {
  const paths = ["cpu", "webgpu"].map((backend) => {
    const files = ["index.js", `worker-${backend}.js`, `${backend}.wasm`, "model.safetensors"];
    const sizes = files.map((name) => gzipSync(readFileSync(join(DIST, name)), { level: 9 }).length);
    const total = sizes.reduce((sum, size) => sum + size);
    return [backend, ...[...sizes, total].map((size) => (size / 1e6).toFixed(3))];
  });
  printTable(["MB after gzip -9", "Script", "Worker", "wasm", "Model", "Total"], paths);
}
