// The release build of the command, for the benchmarks that drive it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { mustExist } from "./inputs.ts";

export const COMMAND = mustExist(
  resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "release/ridgeprint"),
  "run `cargo build --release`",
);

export interface Extracted {
  /** The template's path. */
  template: string;
  /** The label that the impressions of one finger share. */
  finger: string;
  quality: number;
}

export function output(...args: string[]): string {
  return execFileSync(COMMAND, args, {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "inherit"],
  });
}

const scratchRoot = mkdtempSync(join(tmpdir(), "ridgeprint-bench-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true }));

/** A folder that lasts as long as the process. */
export function scratch(): string {
  return mkdtempSync(join(scratchRoot, "folder-"));
}

/** The templates of a folder's prints, which are named `<finger>_<impression>`. */
export function extracted(folder: string, options: string[]): Extracted[] {
  const prints = JSON.parse(output("extract", folder, "-o", scratch(), "--json", ...options)) as Extracted[];
  return prints.map((print) => ({ ...print, finger: basename(print.template).replace(/_[^_]*$/, "") }));
}
