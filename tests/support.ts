// What the end-to-end tests share: the command, scratch folders and the real prints.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");
export const COMMAND = join(resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target"), "release/ridgeprint");
export const DATA = resolve(ROOT, process.env.RIDGEPRINT_DATA ?? "../shared/data");

/** Options for a test that needs real prints. Under CI it runs, and fails, without them. */
export const needsData = {
  skip: !existsSync(DATA) && process.env.CI !== "true" && `no real prints at ${DATA}`,
};

export function evaluationSets() {
  return readdirSync(join(DATA, "eval")).map((name) => join(DATA, "eval", name));
}

/** Synthetic prints: `1_1` and `1_2` are one finger, `2_1` is its twin and `3_1` an impostor. */
export function sample(name) {
  return join(ROOT, "web-demo/public/samples", `${name}.png`);
}

/** The first block of code in this language on a page of the manual, after any `heading`. */
export function example(page, language, heading = "") {
  const text = readFileSync(join(ROOT, page), "utf8");
  return text.slice(text.indexOf(heading)).split(`\`\`\`${language}\n`)[1].split("```")[0];
}

const scratchRoot = mkdtempSync(join(tmpdir(), "ridgeprint-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

export function scratch() {
  return mkdtempSync(join(scratchRoot, "test-"));
}

/** A labelled folder of the four samples. */
export function sampleFolder() {
  const folder = scratch();
  for (const name of ["1_1", "1_2", "2_1", "3_1"]) copyFileSync(sample(name), join(folder, `${name}.png`));
  return folder;
}

export function run(...args) {
  const { status, stdout, stderr, error } = spawnSync(COMMAND, args.map(String), {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  assert.ifError(error);
  return { status, stdout, stderr };
}

/** The result of a command that must not fail. */
export function json(...args) {
  const { status, stdout, stderr } = run(...args, "--json");
  assert.ok(status === 0 || status === 1, stderr);
  return JSON.parse(stdout);
}

/** Checks that a command fails cleanly, with a message that matches every pattern. */
export function refuses(args, ...patterns) {
  const { status, stdout, stderr } = run(...args);
  assert.equal(status, 2, stderr);
  assert.equal(stdout, "");
  assert.doesNotMatch(stderr, /panicked/);
  for (const pattern of patterns) assert.match(stderr, pattern);
}

/** A PGM file whose pixels, from 0 to 1, are `shade(x, y)`. */
export function pgm(shade, side = 320) {
  const pixels = Uint8ClampedArray.from(
    { length: side * side },
    (_, i) => 255 * shade(i % side, Math.floor(i / side)),
  );
  return Buffer.concat([Buffer.from(`P5 ${side} ${side} 255\n`), new Uint8Array(pixels.buffer)]);
}

export function near(actual, expected, tolerance, what = "value") {
  assert.ok(
    Math.abs(actual - expected) <= tolerance,
    `${what}: ${actual} is not within ${tolerance} of ${expected}`,
  );
}
