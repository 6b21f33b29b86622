import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { json, refuses, ROOT, run, sample, scratch } from "./support.ts";

const data = scratch();
json("synth", "-o", data, "--fingers", 1, "--impressions", 1);
const brief = ["--data", data, "--device", "cpu", "--groups", 1, "--embedding-fingers", 8];

function metrics(folder) {
  return readFileSync(join(folder, "metrics.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("a run stopped by its time limit resumes to the very model of an unbroken one", () => {
  const [whole, broken] = [scratch(), scratch()];
  const options = ["train", ...brief, "--steps", 3];
  const expected = readFileSync(json(...options, "-o", whole).model);

  const { model } = json(...options, "-o", broken, "--time-limit", "1ms");
  assert.equal(metrics(broken).at(-1).step, 1);
  assert.doesNotMatch(
    run("compare", sample("1_1"), sample("1_2"), "--model", model).stderr,
    /not a valid model|panicked/,
  );
  refuses([...options, "-o", broken], /already holds a run; add --resume/);
  json(...options, "-o", broken, "--resume");
  assert.equal(metrics(broken).at(-1).step, 3);
  assert.ok(readFileSync(model).equals(expected));
});

const teacher = join(ROOT, "shared/models/teacher.safetensors");

test("distilling brings a student's cells nearer to its teacher's, in a smaller file", () => {
  const folder = scratch();
  const options = ["distill", "--teacher", teacher, ...brief, "--steps", 40, "-o", folder];
  json(...options, "--time-limit", "1ms");
  const { model } = json(...options, "--resume");
  const [first, rest] = metrics(folder).map(({ losses }) => losses["teacher's cells"]);
  assert.ok(rest < first, `${first}, then ${rest}`);
  assert.ok(readFileSync(model).length < readFileSync(teacher).length / 2);
});

test("the shipped student can be distilled further, and still recognises a finger", () => {
  const from = ["--from", join(ROOT, "shared/models/student.safetensors"), "--learning-rate", 0.0001];
  const { model } = json("distill", "--teacher", teacher, ...from, ...brief, "--steps", 3, "-o", scratch());
  const score = (name) => json("compare", sample("1_1"), sample(name), "--model", model).score;
  assert.ok(score("1_2") > score("3_1") + 10);
});

test("a loss that stops being finite ends the run with its cause", () => {
  refuses(
    ["train", ...brief, "--steps", 10, "--learning-rate", 1e12, "-o", scratch()],
    /stopped being finite at step/,
  );
});
