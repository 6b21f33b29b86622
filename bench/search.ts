// A stored gallery beside a plain scan in JavaScript: `tsx bench/search.ts GALLERY PROBE_DIR`.
// `ridgeprint bench-search` writes the gallery, and the embeddings.npy that must lie beside it.

import { dirname, join } from "node:path";
import { mustExist, printsIn, stop } from "./harness/inputs.ts";
import { figure, printRace, printTable } from "./harness/report.ts";
import { inChromium } from "./harness/session.ts";

const PROBES = 80;
const REMEDY = "make it with `ridgeprint bench-search`";

const [gallery, folder] = process.argv.slice(2);
if (gallery === undefined || folder === undefined) stop("usage: tsx bench/search.ts GALLERY PROBE_DIR");
mustExist(gallery, REMEDY);
const embeddings = mustExist(join(dirname(gallery), "embeddings.npy"), REMEDY);

await inChromium(async ({ site, run }) => {
  const prints = printsIn(site, [folder], PROBES);
  const { size, opening, searches, agreed } = await run(
    "againstScan",
    site.add(gallery),
    site.add(embeddings),
    prints,
  );
  printRace("Float32Array scan", [
    [`Search among ${size.toLocaleString("en")}`, searches.search, searches.scan],
  ]);
  console.log(`
A search is the public call with a template: the trip to the worker, the scan, reading the shortlist from the
private file system, and ranking it by its cells. The plain scan runs on the page's thread, and only picks the
50 nearest embeddings. They held the search's best candidate for ${String(agreed)} of ${String(searches.scan.length)} probes.`);
  const steps = [
    ["Copy the file in, and open it", opening.copy],
    ["Open it again", opening.open],
    ["The first search", opening.first],
  ] as const;
  printTable(
    ["Measured once", "ms"],
    steps.map(([step, [ms = NaN]]) => [step, figure(ms)]),
  );
});
