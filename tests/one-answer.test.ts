// On the CPU, a file gives the same template in wasm as it does natively.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine } from "ridgeprint";
import { DATA, evaluationSets, json, needsData, scratch } from "./support.ts";

const within = (folder, pattern) =>
  readdirSync(folder)
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

test("prints, photos and files of every format give the command's bytes", needsData, async () => {
  const engine = await createEngine();
  const files = [
    ...evaluationSets().flatMap((set) => within(set, /(110|_9)_[46]\./)),
    ...within(join(DATA, "cases"), /^says|^unlabelled|tif$/),
    ...within(join(DATA, "formats"), /\.(jpe?g|wsq|jp2|bmp)$/),
    ...within(join(DATA, "train/minex"), /^1_[12]_/),
    ...within(join(DATA, "photos/fingertips"), /^2_[234]_/),
    ...within(join(DATA, "photos/hands"), /^4_/),
  ];
  const differing = [];
  for (const file of files) {
    const native = readFileSync(json("extract", file, "-o", scratch())[0].template);
    if (!native.equals((await engine.extract(readFileSync(file))).toBytes())) differing.push(file);
  }
  assert.ok(files.length > 40);
  assert.deepEqual(differing, []);
});
