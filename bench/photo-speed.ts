// Photos in Chromium: `tsx bench/photo-speed.ts FOLDER...`, with a folder of JPEGs for each table.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { mustExist, stop } from "./harness/inputs.ts";
import { printTable, spread } from "./harness/report.ts";
import { inChromium } from "./harness/session.ts";

const folders = process.argv.slice(2);
if (folders.length === 0) stop("usage: tsx bench/photo-speed.ts FOLDER...");
for (const folder of folders) mustExist(folder, "give a folder of JPEG photos");

await inChromium(async ({ site, run }) => {
  for (const folder of folders) {
    const names = readdirSync(folder).filter((name) => /\.jpe?g$/i.test(name));
    const times = await run(
      "photoCalls",
      names.map((name) => site.add(join(folder, name))),
    );
    printTable(
      [folder, "Median / p95", "Runs"],
      Object.entries(times).map(([call, each]) => [call, spread(each), String(each.length)]),
    );
  }
});
