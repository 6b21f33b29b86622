// How often an enrolment rejects its owner, by the quality of its touches: `tsx bench/enrolment.ts DIR... [--model FILE]`.
// Every one, two and three prints of a finger are enrolled, and each of its other prints is verified at the default threshold.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Extracted, extracted, output, scratch } from "./harness/command.ts";
import { stop } from "./harness/inputs.ts";
import { printTable } from "./harness/report.ts";

const THRESHOLD = 40;
const LINKING_SCORE = 20;
const LEAST_QUALITY = 10;
/** The lower bounds of the bands of total quality. */
const BANDS = [10, 30, 50, 70];
const TOUCHES = [1, 2, 3];

const { values, positionals } = parseArgs({ options: { model: { type: "string" } }, allowPositionals: true });
if (positionals.length === 0) stop("usage: tsx bench/enrolment.ts DIR... [--model FILE]");
const options = values.model === undefined ? [] : ["--model", values.model];

function combinations<T>(items: T[], count: number): T[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, at) =>
    combinations(items.slice(at + 1), count - 1).map((rest) => [item, ...rest]),
  );
}

/** The score of any two prints of one of these fingers. */
function scores(fingers: Extracted[][]): (a: Extracted, b: Extracted) => number {
  const pairs = fingers.flatMap((prints) => combinations(prints, 2));
  const [list, rows] = [
    join(scratch(), "pairs.csv"),
    pairs.map((pair) => pair.map((print) => print.template).join()),
  ];
  writeFileSync(list, rows.join("\n"));
  const results = output("compare", "--pairs", list, ...options)
    .trim()
    .split("\n")
    .slice(1);
  const known = new Map(rows.map((row, at) => [row, Number(results[at]?.split(",")[3])]));
  return (a, b) =>
    known.get(`${a.template},${b.template}`) ?? known.get(`${b.template},${a.template}`) ?? NaN;
}

const trials: { touches: number; quality: number; attempts: number; rejected: number }[] = [];
for (const folder of positionals) {
  const prints = extracted(folder, options);
  const fingers = [...new Set(prints.map(({ finger }) => finger))].map((name) =>
    prints.filter(({ finger }) => finger === name),
  );
  const score = scores(fingers);
  for (const own of fingers) {
    const usable = own.filter(({ quality }) => quality >= LEAST_QUALITY);
    for (const touches of TOUCHES.flatMap((count) => combinations(usable, count))) {
      // Up to three touches are linked if all but one of that many pairs are.
      const links = touches.flatMap((a, at) =>
        touches.slice(at + 1).filter((b) => score(a, b) >= LINKING_SCORE),
      );
      if (links.length < touches.length - 1) continue;
      const needed = THRESHOLD + 10 * Math.log10(touches.length);
      const probes = own.filter((print) => !touches.includes(print));
      trials.push({
        touches: touches.length,
        quality: touches.reduce((sum, { quality }) => sum + quality, 0),
        attempts: probes.length,
        rejected: probes.filter((probe) => touches.every((touch) => score(probe, touch) < needed)).length,
      });
    }
  }
}

console.log(
  "The share of its owner's other prints that an enrolment rejects, and in brackets the enrolments counted.",
);
printTable(
  ["Total quality", ...TOUCHES.map((count) => `Touches: ${String(count)}`)],
  BANDS.map((from, band) => {
    const to = BANDS[band + 1] ?? Infinity;
    const cells = TOUCHES.map((count) => {
      const within = trials.filter(
        ({ touches, quality }) => touches === count && quality >= from && quality < to,
      );
      const sum = (field: "attempts" | "rejected"): number =>
        within.reduce((all, trial) => all + trial[field], 0);
      return within.length
        ? `${((100 * sum("rejected")) / sum("attempts")).toFixed(1)}% (${String(within.length)})`
        : "";
    });
    return [to < Infinity ? `${String(from)} to ${String(to - 1)}` : `${String(from)} or more`, ...cells];
  }),
);
