// What a gallery does wherever it is kept, through the command.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, linkSync, readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { COMMAND, json, near, refuses, ROOT, run, sample, scratch } from "./support.ts";

const TEACHER = join(ROOT, "shared/models/teacher.safetensors");
export const [finger, probe, twin, impostor] = ["1_1", "1_2", "2_1", "3_1"].map(sample);
export const [{ template }] = json("extract", impostor, "-o", scratch());

/** A folder of `count` templates, all the impostor's, under different names. */
export function crowd(prefix, count) {
  const folder = scratch();
  for (let index = 0; index < count; index++) linkSync(template, join(folder, `${prefix}${index}.rpt`));
  return folder;
}

export function copied(source, name) {
  const path = join(scratch(), name);
  copyFileSync(source, path);
  return path;
}

/** What `check` says, with each finding as its id. */
export function checked(gallery, ...options) {
  const { status, stdout, stderr } = run("check", gallery, ...options, "--json");
  assert.notEqual(status, 2, stderr);
  const { entries, damaged, repaired } = JSON.parse(stdout);
  return { status, entries, damaged: damaged.map(({ id }) => id), repaired: repaired.map(({ id }) => id) };
}

/** Starts an `index` that has the gallery open and waits for its print in a named pipe. Gives a function that lets it go on. */
export async function heldIndex(gallery, pipe) {
  execFileSync("mkfifo", [pipe]);
  const writer = spawn(COMMAND, ["index", gallery, pipe]);
  const ended = Promise.all([once(writer, "exit"), text(writer.stdout), text(writer.stderr)]);
  const feed = await open(pipe, "w");
  return async () => {
    await feed.writeFile(readFileSync(template));
    await feed.close();
    const [[status], stdout, stderr] = await ended;
    return { status, stdout, stderr };
  };
}

/**
 * `kind` makes a new gallery's address, says whether there is a gallery at one, damages an entry's template there, and
 * changes the bytes of its model.
 */
export function behavesAsAGallery({ newGallery, exists, damageEntry, changeModel }) {
  test("finds the finger, with the scores that compare gives", () => {
    const [gallery, name] = [newGallery(), "O'Neil; DROP TABLE 李"];
    assert.equal(json("index", gallery, copied(finger, `${name}.png`), twin, crowd("other", 70)).added, 72);
    const hits = json("search", gallery, probe, "--top", 2);
    assert.deepEqual(hits[0], { id: name, ...json("compare", finger, probe) });
    assert.deepEqual([hits.length, hits[0].match, hits[1].match], [2, true, false]);
    const justEnoughForOne = ["--threshold", hits[0].score - 1];
    assert.equal(json("search", gallery, probe, ...justEnoughForOne)[0].match, false);

    assert.deepEqual(json("remove", gallery, name), { removed: 1, entries: 71 });
    assert.ok(json("search", gallery, probe, "--top", 100).every(({ id, match }) => id !== name && !match));
    assert.match(run("remove", gallery, name).stderr, /the gallery has no/);
  });

  test("holds people whose fingers are added and removed singly, and lists those who share one", () => {
    const gallery = newGallery();
    json("enroll", gallery, "ann", finger, "--finger", "right-index");
    const ann = json("enroll", gallery, "ann", impostor, "--finger", "left-thumb");
    assert.deepEqual(
      [ann.fingers.map(({ name }) => name), json("list", gallery)],
      [["right-index", "left-thumb"], [ann]],
    );
    const verdict = json("verify", gallery, "ann", probe);
    near(verdict.score, json("compare", finger, probe).score - 10 * Math.log10(2), 0.001);
    assert.deepEqual(json("search", gallery, probe), [{ id: "ann", ...verdict }]);
    refuses(["enroll", gallery, "bo", probe], /already enrolled as "ann"/);
    refuses(["enroll", gallery, "ann", twin, "--finger", "left-thumb"], /already has a finger named/);
    assert.deepEqual(json("duplicates", gallery), []);

    json("index", gallery, probe, twin);
    assert.deepEqual(
      json("duplicates", gallery).map(({ ids }) => ids),
      [["1_2", "ann"]],
    );
    const copy = newGallery();
    assert.deepEqual(
      [1, 2].map(() => json("copy", gallery, copy).added),
      [3, 0],
    );
    assert.deepEqual(json("list", copy), json("list", gallery));
    assert.deepEqual(json("remove", gallery, "ann", "--finger", "right-index"), { removed: 1, entries: 3 });
    assert.deepEqual(
      [probe, impostor].map((print) => run("verify", gallery, "ann", print).status),
      [1, 0],
    );
    assert.deepEqual([json("duplicates", gallery), checked(gallery).status], [[], 0]);
  });

  test("skips a bad image, repeats nothing and overwrites nothing", () => {
    const [gallery, bad] = [newGallery(), join(scratch(), "bad.png")];
    writeFileSync(bad, "not an image");
    const { status, stderr } = run("index", gallery, finger, bad);
    assert.deepEqual([status, /skipped .*bad.png: not a PNG/.test(stderr)], [0, true]);
    const again = json("index", gallery, finger, twin);
    assert.deepEqual([again.added, again.unchanged, again.entries], [1, 1, 2]);

    const namesake = copied(impostor, "1_1.png");
    refuses(["index", gallery, finger, namesake], /one stem/);
    const conflict = run("index", gallery, namesake);
    assert.deepEqual([conflict.status, /holds another print under this id/.test(conflict.stderr)], [2, true]);
    assert.equal(json("search", gallery, probe)[0].match, true);
  });

  test("keeps its own model, and refuses another", () => {
    const gallery = newGallery();
    json("index", gallery, finger, "--model", TEACHER);
    assert.equal(
      json("search", gallery, probe)[0].score,
      json("compare", finger, probe, "--model", TEACHER).score,
    );
    refuses(["search", gallery, template], /was made by model/);
    refuses(
      ["index", gallery, twin, "--model", join(ROOT, "shared/models/student.safetensors")],
      /was made by model/,
    );
  });

  test("loses nothing to two writers at once", async () => {
    const gallery = newGallery();
    const index = (folder) => promisify(execFile)(COMMAND, ["index", gallery, folder]);
    await Promise.all([crowd("a", 1200), crowd("b", 1200)].map(index));
    assert.equal(json("index", gallery, finger).entries, 2401);
    assert.equal(new Set(json("search", gallery, probe, "--top", 3000).map(({ id }) => id)).size, 2401);
  });

  test("is not started by a run that adds nothing", () => {
    const [gallery, bad] = [newGallery(), join(scratch(), "bad.png")];
    writeFileSync(bad, "not an image");
    assert.deepEqual([run("index", gallery, bad).status, exists(gallery)], [2, false]);
    assert.deepEqual([run("index", gallery, finger).status, exists(gallery)], [0, true]);
  });

  test("passes over a damaged entry and names it, until it is repaired", () => {
    const gallery = newGallery();
    json("index", gallery, finger, twin, impostor);
    assert.deepEqual(checked(gallery), { status: 0, entries: 3, damaged: [], repaired: [] });
    damageEntry(gallery, "2_1");
    const { status, stdout, stderr } = run("search", gallery, probe, "--json");
    assert.deepEqual([status, JSON.parse(stdout).map(({ id }) => id)], [0, ["1_1", "3_1"]]);
    assert.match(stderr, /the entry "2_1" is damaged/);
    assert.match(run("index", gallery, twin).stderr, /"2_1" is damaged.*remove it/);
    assert.deepEqual(checked(gallery), { status: 1, entries: 3, damaged: ["2_1"], repaired: [] });
    assert.deepEqual(checked(gallery, "--repair"), { status: 0, entries: 2, damaged: [], repaired: ["2_1"] });
    assert.equal(run("search", gallery, probe).stderr, "");
  });

  for (const [part, place] of [
    ["calibration", (bytes) => bytes.indexOf("37.0]")],
    ["weights", (bytes) => bytes.indexOf("37.0]") + 500_000],
  ]) {
    test(`gives no score from a model with changed ${part}, and is mended from the model's file`, () => {
      const gallery = newGallery();
      json("index", gallery, finger);
      const before = json("search", gallery, probe);
      changeModel(gallery, (bytes) => (bytes[place(bytes)] ^= 2));
      refuses(["search", gallery, probe], /its copy of model \w+ is damaged/);
      const stillDamaged = { status: 1, entries: 1, damaged: [null], repaired: [] };
      assert.deepEqual(checked(gallery, "--repair", "--model", TEACHER), stillDamaged);
      assert.equal(checked(gallery, "--repair").status, 0);
      assert.deepEqual(json("search", gallery, probe), before);
    });
  }

  test("has a second writer say that it waits", async () => {
    const [gallery, pipe] = [newGallery(), join(scratch(), "slow.rpt")];
    json("index", gallery, finger);
    const release = await heldIndex(gallery, pipe);
    const second = spawn(COMMAND, ["remove", gallery, "1_1"]);
    const [[message], ended] = [await once(second.stderr, "data"), once(second, "exit")];
    assert.match(String(message), /waiting for another process/);
    assert.equal(json("search", gallery, probe)[0].id, "1_1");
    assert.deepEqual([(await release()).status, (await ended)[0]], [0, 0]);
  });
}
