// The model of release 0.1.0 is no longer the default, and nothing that it made is stranded.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine, Template } from "ridgeprint";
import { json, refuses, ROOT, run, sample, scratch } from "./support.ts";

const FIRST = "1b16ad7362e27fd51398b2c8cd9fb9b3";
const released = (name) => join(ROOT, "tests/fixtures/templates", `${name}.rpt`);
const fresh = (name, ...options) => json("extract", sample(name), "-o", scratch(), ...options)[0].template;

test("the command compares a released template with an image, or with another, with no option", () => {
  const matches = (a, b) => json("compare", a, b).match;
  assert.deepEqual(
    [
      matches(released("1_1"), sample("1_2")),
      matches(sample("1_2"), released("1_1")),
      matches(released("1_1"), released("1_2")),
      matches(released("1_1"), fresh("1_2", "--model", FIRST)),
      matches(released("1_1"), sample("2_1")),
    ],
    [true, true, true, true, false],
  );
  refuses(["compare", released("1_1"), fresh("1_2")], new RegExp(FIRST), /give an image in place of one/);
});

test("each pair of a list is compared with its own template's model", () => {
  const list = join(scratch(), "pairs.csv");
  const [old, young, image] = [released("1_1"), fresh("1_1"), sample("1_2")];
  writeFileSync(list, `${old},${image}\n${image},${young}\n${old},${young}\n`);
  const rows = json("compare", "--pairs", list);
  assert.deepEqual(
    rows.map(({ match }) => match),
    [true, true, null],
  );
  assert.match(rows[2].error, /two models/);
});

test("a gallery that starts with released templates takes their model, and can be repaired", () => {
  const folder = scratch();
  const gallery = join(scratch(), "gallery.rpg");
  copyFileSync(released("1_1"), join(folder, "ann.rpt"));
  copyFileSync(sample("3_1"), join(folder, "bob.png"));
  assert.equal(json("index", gallery, folder).added, 2);
  const bytes = readFileSync(gallery);
  bytes[100_000] ^= 1;
  writeFileSync(gallery, bytes);
  assert.deepEqual([run("check", gallery).status, run("check", gallery, "--repair").status], [1, 0]);
  const [best] = json("search", gallery, sample("1_2"));
  assert.deepEqual([best.id, best.match], ["ann", true]);
});

test("the package fetches the first model when one of its templates comes", async () => {
  const engine = await createEngine();
  const [one, again] = ["1_1", "1_2"].map((name) => Template.fromBytes(readFileSync(released(name))));
  const [image, twin] = ["1_2", "2_1"].map((name) => readFileSync(sample(name)));
  const results = await Promise.all([
    engine.compare(one, image),
    engine.compare(again, one),
    engine.compare(twin, one),
  ]);
  assert.deepEqual(
    results.map(({ match }) => match),
    [true, true, false],
  );
  assert.deepEqual(results[1].score, Math.fround(json("compare", released("1_1"), released("1_2")).score));
  await assert.rejects(engine.compare(one, await engine.extract(image)), {
    code: "model-mismatch",
    message: /give the image/,
  });

  const first = await createEngine({ model: FIRST });
  assert.notEqual(engine.model, FIRST);
  assert.ok((await first.compare(one, await first.extract(image))).match);
});

test("the cosine has a threshold of its own, which rises with the score's", async () => {
  const engine = await createEngine();
  const [lax, usual] = [await engine.cosineThreshold({ threshold: 20 }), await engine.cosineThreshold()];
  const cosine = async (name) =>
    (await engine.compare(readFileSync(sample("1_1")), readFileSync(sample(name)))).cosine;
  assert.ok((await cosine("3_1")) < lax && lax < usual && usual < (await cosine("1_2")), `${lax}, ${usual}`);
});
