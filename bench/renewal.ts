// A vault's move from an earlier model to the shipped one: `tsx bench/renewal.ts EARLIER_MODEL FOLDER...`.
// Each FOLDER has prints named `finger_impression`.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { mustExist, stop } from "./harness/inputs.ts";
import { printTable } from "./harness/report.ts";
import { inChromium } from "./harness/session.ts";

const [model = stop("usage: tsx bench/renewal.ts EARLIER_MODEL FOLDER..."), ...folders] =
  process.argv.slice(2);
for (const path of [model, ...folders]) mustExist(path, "give a model, and folders of prints");

await inChromium(async ({ site, run }) => {
  const fingers = new Map<string, string[]>();
  for (const path of folders
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .sort()) {
    const finger = path.slice(0, path.lastIndexOf("_"));
    fingers.set(finger, [...(fingers.get(finger) ?? []), site.add(path)]);
  }
  const rows = [];
  for (const touches of [1, 3]) {
    const counts = await run("vaultRenewal", site.add(model), [...fingers.values()], touches);
    const { moved, attempts, rejectedStaying, rejectedMoving, worseOff } = counts;
    rows.push(
      [touches, counts.fingers, moved, attempts, rejectedStaying, rejectedMoving, worseOff].map(String),
    );
  }
  printTable(
    ["Touches", "Fingers", "Moved", "Attempts", "Rejected if staying", "If moving", "Only if moving"],
    rows,
  );
});
