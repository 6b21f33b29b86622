import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, serve } from "./chromium.ts";
import { COMMAND, json, refuses, ROOT, run, sample, sampleFolder, scratch } from "./support.ts";

const data = scratch();
json("synth", "-o", data, "--fingers", 1, "--impressions", 1);
const brief = ["--data", data, "--device", "cpu", "--groups", 1, "--embedding-fingers", 8];

const teacher = join(ROOT, "shared/models/teacher.safetensors");

/** The latest weights in a run's checkpoint. */
function weights(folder) {
  const file = readFileSync(join(folder, "checkpoint.safetensors"));
  const start = 8 + file.readUInt32LE(0);
  return file.subarray(start).subarray(...JSON.parse(file.subarray(8, start)).model.data_offsets);
}

function metrics(folder) {
  return readFileSync(join(folder, "metrics.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("a run that is stopped, and then killed, resumes to the very model of an unbroken one", async () => {
  const [whole, broken] = [scratch(), scratch()];
  const options = ["train", "--from", "shipped", ...brief, "--steps", 6, "--validate-every", 3];
  const expected = readFileSync(json(...options, "-o", whole).model);

  const { model } = json(...options, "-o", broken, "--time-limit", "1ms");
  assert.equal(metrics(broken).at(-1).step, 1);
  assert.doesNotMatch(
    run("compare", sample("1_1"), sample("1_2"), "--model", model).stderr,
    /not a valid model|panicked/,
  );
  refuses([...options, "-o", broken], /already holds a run; add --resume/);

  const running = spawn(COMMAND, [...options, "-o", broken, "--resume"].map(String));
  const ended = once(running, "exit");
  while (metrics(broken).length < 3 && running.exitCode === null) await setTimeout(5);
  refuses([...options, "-o", broken, "--resume"], /in use by another run/);
  running.kill("SIGKILL");
  await ended;
  json(...options, "-o", broken, "--resume");
  assert.equal(metrics(broken).at(-1).step, 6);
  assert.ok(readFileSync(model).equals(expected) && weights(broken).equals(weights(whole)));
});

test("the summary says what was found and skipped, and whole people are held out", () => {
  const folder = scratch();
  for (let person = 1; person <= 8; person++)
    for (const print of ["1_1", "1_2", "2_1"])
      writeFileSync(join(folder, `${person}_${print}.png`), readFileSync(sample(print)));
  writeFileSync(join(folder, "1_3_1.png"), readFileSync(sample("1_1")).subarray(0, 900));
  writeFileSync(join(folder, "1_1_1.xyt"), "100 120 45 60\n");
  writeFileSync(join(folder, "2_1_1.xyt"), "100 120\n");
  const options = ["--data", folder, "--device", "cpu", "--embedding-fingers", 2, "--steps", 1];
  const { status, stderr } = run("train", ...options, "--no-aligner", "--minutiae", "none", "-o", folder);
  assert.equal(status, 0, stderr);
  for (const line of [
    /device: CPU/,
    /23 prints of 16 fingers of 8 people/,
    /skipped .*1_3_1.png: the image cannot be decoded/,
    /skipped .*2_1_1.xyt: line 1 is not `x y theta`/,
    /from files beside 1 prints, and from mindtct for 22/,
    /training on 20 prints of 14 fingers; 3 prints of 1 people are held out/,
  ])
    assert.match(stderr, line);
  assert.deepEqual(Object.keys(metrics(folder)[0].losses), [
    "cells",
    "detector",
    "embedding",
    "mask",
    "reliability",
  ]);
});

test("distilling brings a student's cells nearer to its teacher's, in a smaller file", () => {
  const folder = scratch();
  const options = ["distill", "--teacher", teacher, ...brief, "--steps", 16, "-o", folder];
  json(...options, "--time-limit", "1ms");
  const { model } = json(...options, "--resume");
  const [first, rest] = metrics(folder).map(({ losses }) => losses["teacher's cells"]);
  assert.ok(rest < first, `${first}, then ${rest}`);
  assert.ok(readFileSync(model).length < readFileSync(teacher).length / 2);
});

test("fine-tuning that does harm says so, and leaves the starting model with its identity and scale", () => {
  const folder = scratch();
  const options = ["--from", "shipped", ...brief, "--steps", 3, "--learning-rate", 0.05, "-o", folder];
  const { status, stderr } = run("train", ...options);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /nothing improved on the starting model/);
  const [start, end] = metrics(folder).map(({ validation }) => validation.separation);
  assert.ok(end < start, `${start}, then ${end}`);
  json("extract", sample("1_1"), "-o", folder);
  const pair = ["compare", join(folder, "1_1.rpt"), sample("1_2")];
  assert.deepEqual(json(...pair, "--model", join(folder, "model.safetensors")), json(...pair));
});

test("a loss that stops being finite ends the run, and leaves the last checkpoint as it was", () => {
  const folder = scratch();
  const options = ["train", ...brief, "--steps", 10, "--learning-rate", 100, "-o", folder, "--resume"];
  json(...options, "--time-limit", "1ms");
  const saved = () =>
    ["checkpoint", "model"].map((name) => readFileSync(join(folder, `${name}.safetensors`)));
  const before = saved();
  refuses(options, /stopped being finite at step/);
  assert.ok(saved().every((bytes, index) => bytes.equals(before[index])));
});

test("the paper's teacher and student train, and give one result in the command and a browser", async () => {
  const [samples, folder] = [sampleFolder(), scratch()];
  const options = ["--preset", "paper", "--slim", 16, "--batch", 2, "--steps", 2, "--device", "cpu"];
  refuses(["train", ...options, "-o", folder], /add --data/);
  refuses(["distill", "--teacher", teacher, ...options, "-o", folder], /of one preset/);
  assert.equal(existsSync(join(folder, "model.safetensors")), false);
  const taught = json("train", ...options, "--data", samples, "-o", folder).model;
  const student = json("distill", "--teacher", taught, ...options, "--data", samples, "-o", scratch()).model;

  const [browser, server] = await Promise.all([launch(), serve(join(ROOT, "wasm-sdk"))]);
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    // After two steps the teacher is so sensitive that a few changed grey levels take it to 0.92.
    for (const [model, least] of [
      [taught, 0.9],
      [student, 0.99],
    ]) {
      const bytes = await page.evaluate(
        async ([module, files]) => {
          const [model, print] = files.map((file) => Uint8Array.fromBase64(file));
          const engine = await (await import(module)).createEngine({ model, backend: "cpu" });
          return [...(await engine.extract(print)).toBytes()];
        },
        [`${server.url}dist/index.js`, [model, sample("1_1")].map((path) => readFileSync(path, "base64"))],
      );
      const template = join(scratch(), "browser.rpt");
      writeFileSync(template, new Uint8Array(bytes));
      const [same, other] = ["1_1", "3_1"].map(
        (name) => json("compare", template, sample(name), "--model", model).cosine,
      );
      assert.ok(same > least && other < least, `${same} and ${other}`);
    }
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
});
