// The command among other programs: closed pipes, Ctrl-C, and folders with files that it cannot read.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checked, crowd } from "./galleries.ts";
import { COMMAND, run, sampleFolder, scratch } from "./support.ts";

function samplesWith(name) {
  const folder = sampleFolder();
  writeFileSync(join(folder, name), "GIF89a");
  writeFileSync(join(folder, "notes.txt"), "not a print");
  return folder;
}

test("with nobody reading their output, index and extract finish their work", async () => {
  const [prints, gallery, templates] = [samplesWith("0_bad.png"), join(scratch(), "gallery.rpg"), scratch()];
  const statuses = [
    ["index", gallery, prints],
    ["extract", prints, "-o", templates],
  ].map(async (args) => {
    // The shell waits until both pipes are closed.
    const command = spawn("sh", ["-c", 'read -r _; exec "$@"', "-", COMMAND, ...args]);
    await Promise.all([command.stdout, command.stderr].map((pipe) => once(pipe.destroy(), "close")));
    command.stdin.end();
    return (await once(command, "exit"))[0];
  });
  assert.deepEqual(await Promise.all(statuses), [0, 2]);
  assert.deepEqual([checked(gallery).entries, readdirSync(templates).length], [4, 4]);
});

test("a signal in the middle of a write leaves no temporary file", async () => {
  const templates = crowd("other", 3000);
  const prints = readdirSync(templates).map((name) => join(templates, name));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    const folder = scratch();
    const watcher = watch(folder);
    const command = spawn(COMMAND, ["extract", ...prints, "-o", folder], { stdio: "ignore" });
    watcher.once("change", () => command.kill(signal));
    const [, ending] = await once(command, "exit");
    watcher.close();
    assert.deepEqual([ending, readdirSync(folder).filter((name) => !name.endsWith(".rpt"))], [signal, []]);
  }
});

test("an image of another format in a folder is named, and counted as skipped", () => {
  const prints = samplesWith("1_1.heic");
  const [indexed, extracted, evaluated] = [
    run("index", join(scratch(), "gallery.rpg"), prints),
    run("extract", prints, "-o", scratch()),
    run("eval", prints),
  ];
  assert.match(indexed.stdout, /added 4, already there 0, skipped 1/);
  assert.deepEqual([indexed.status, extracted.status, evaluated.status], [0, 2, 0]);
  for (const { stderr } of [indexed, extracted, evaluated])
    assert.match(stderr, /1_1.heic: its extension is not/);
});
