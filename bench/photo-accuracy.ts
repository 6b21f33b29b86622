// How often photos match: `tsx bench/photo-accuracy.ts [--command FILE] [--model FILE] FOLDER [SET...]`.
// FOLDER has `fingertips`, `contact` and `hands`. Each SET is a folder of other people's prints.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, parse } from "node:path";
import { parseArgs } from "node:util";
import { mustExist, stop } from "./harness/inputs.ts";
import { printTable } from "./harness/report.ts";

/** An image that was refused has no template, and fails in all its pairs. */
interface Print {
  finger: string;
  template: string | undefined;
}

type Pair = [Print, Print];

interface Verdict {
  score: number;
  match: boolean;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    command: { type: "string", default: join(import.meta.dirname, "../target/release/ridgeprint") },
    model: { type: "string" },
  },
});
const [photos = stop("give a folder that has fingertips, contact and hands"), ...sets] = positionals;
const command = mustExist(values.command, "run cargo build --release");
const scratch = mkdtempSync(join(tmpdir(), "ridgeprint-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function ridgeprint(...args: string[]): unknown {
  const model = values.model === undefined ? [] : ["--model", values.model];
  const { stdout } = spawnSync(command, [...args, ...model, "--json"], {
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  return JSON.parse(stdout || stop(`ridgeprint ${String(args[0])} failed`));
}

function printsOf(folder: string, wanted = /./): Print[] {
  const names = readdirSync(folder).filter((name) => wanted.test(name));
  const images = names.map((name) => join(folder, name));
  const output = mkdtempSync(join(scratch, "templates-"));
  const made = ridgeprint("extract", ...images, "-o", output) as { image: string; template: string }[];
  return names.map((name) => ({
    finger: parse(name).name.replace(/_\d+$/, ""),
    template: made.find(({ image }) => basename(image) === name)?.template,
  }));
}

function verdicts(pairs: Pair[]): Verdict[] {
  const rows = pairs.flatMap(([a, b]) => (a.template && b.template ? `${a.template},${b.template}` : []));
  if (rows.length === 0) return [];
  writeFileSync(join(scratch, "pairs.csv"), rows.join("\n"));
  return ridgeprint("compare", "--pairs", join(scratch, "pairs.csv")) as Verdict[];
}

function row(name: string, pairs: Pair[]): string[] {
  const genuinePairs = pairs.filter(([a, b]) => a.finger === b.finger);
  const [genuine, impostors] = [
    verdicts(genuinePairs),
    verdicts(pairs.filter(([a, b]) => a.finger !== b.finger)),
  ];
  const highest = impostors.reduce((highest, { score }) => Math.max(highest, score), 0);
  const share = (some: Verdict[], all: unknown[]): string =>
    `${String(some.length)} of ${String(all.length)}`;
  const matched = (all: Verdict[]): Verdict[] => all.filter(({ match }) => match);
  return [
    name,
    share(matched(genuine), genuinePairs),
    share(
      genuine.filter(({ score }) => score > highest),
      genuinePairs,
    ),
    share(matched(impostors), impostors),
    highest.toFixed(1),
  ];
}

const across = (some: Print[], others: Print[]): Pair[] =>
  some.flatMap((a) => others.map((b): Pair => [a, b]));
const among = (prints: Print[]): Pair[] => prints.flatMap((a, index) => across([a], prints.slice(0, index)));

const inFolder = (name: string): Print[] => printsOf(join(photos, name));
const [fingertips, contact, hands] = [inFolder("fingertips"), inFolder("contact"), inFolder("hands")];
// Two impressions of each finger, whose names mean nothing outside their set.
const others = sets.flatMap((set) => printsOf(set, /_[12]\.\w+$/)).map((print) => ({ ...print, finger: "" }));
printTable(
  ["Pairs", "Genuine matched", "Genuine above every impostor", "Impostors matched", "Highest impostor"],
  [
    row("Fingertip against a reader's print", across(fingertips, contact)),
    row("Fingertip against fingertip", among(fingertips)),
    row("Hand against hand", among(hands)),
    row("Hand against others' fingertips", across(hands, fingertips)),
    row("Fingertip against others' prints", across(fingertips, others)),
    row("Hand against others' prints", across(hands, others)),
  ],
);
