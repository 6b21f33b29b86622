import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { json, refuses, ROOT, run, sample, scratch } from "./support.ts";

const data = scratch();
json("synth", "-o", data, "--fingers", 1, "--impressions", 1);
const brief = ["--data", data, "--device", "cpu", "--groups", 1, "--embedding-fingers", 8];

function lastStep(folder) {
  return JSON.parse(readFileSync(join(folder, "metrics.jsonl"), "utf8").trim().split("\n").at(-1)).step;
}

test("a run stopped by its time limit resumes to the very model of an unbroken one", () => {
  const [whole, broken] = [scratch(), scratch()];
  const options = ["train", ...brief, "--steps", 3];
  const expected = readFileSync(json(...options, "-o", whole).model);

  const { model } = json(...options, "-o", broken, "--time-limit", "1ms");
  assert.equal(lastStep(broken), 1);
  assert.doesNotMatch(
    run("compare", sample("1_1"), sample("1_2"), "--model", model).stderr,
    /not a valid model|panicked/,
  );
  refuses([...options, "-o", broken], /already holds a run; add --resume/);
  json(...options, "-o", broken, "--resume");
  assert.equal(lastStep(broken), 3);
  assert.ok(readFileSync(model).equals(expected));
});

test("a student distilled from the shipped teacher recognises a finger", () => {
  const teacher = join(ROOT, "shared/models/teacher.safetensors");
  const { model } = json(
    "distill",
    "--teacher",
    teacher,
    ...brief,
    "--steps",
    20,
    "--learning-rate",
    0.001,
    "-o",
    scratch(),
  );
  const score = (name) => json("compare", sample("1_1"), sample(name), "--model", model).score;
  assert.ok(score("1_2") > score("3_1") + 10);
  assert.ok(readFileSync(model).length < readFileSync(teacher).length / 2);
});

test("a loss that stops being finite ends the run with its cause", () => {
  refuses(
    ["train", ...brief, "--steps", 10, "--learning-rate", 1e12, "-o", scratch()],
    /stopped being finite at step/,
  );
});
