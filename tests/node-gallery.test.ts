// In Node, a gallery's name is the path of a file that outlasts the program.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { createEngine, Template } from "ridgeprint";
import { json, ROOT, run, sample, scratch } from "./support.ts";

const [one, again, impostor] = ["1_1", "1_2", "3_1"].map((name) => readFileSync(sample(name)));
const matches = (results) => results.filter(({ match }) => match).map(({ id }) => id);
const engine = await createEngine();
const newPath = () => join(scratch(), `${"a long name ".repeat(10)}.rpg`);

/** The arguments of a Node program that adds entries to the gallery for ever, and prints each id once it is stored. */
const filling = (path) => [
  "--input-type=module",
  "-e",
  `import { readFileSync, writeSync } from "node:fs";
  import { createEngine } from "ridgeprint";
  const engine = await createEngine();
  const gallery = await engine.openGallery(process.argv[1]);
  const print = await engine.extract(readFileSync(process.argv[2]));
  for (let id = 0; ; id++) {
    await gallery.add(String(id), print);
    writeSync(1, id + "\\n");
  }`,
  path,
  sample("3_1"),
];

test("a gallery outlasts its engine, and the command reads and changes the same file", async () => {
  const [path, first] = [newPath(), await createEngine()];
  await (await first.openGallery(path)).add("ann", one);
  assert.deepEqual(matches(json("search", path, sample("1_2"))), ["ann"]);
  first.dispose();
  assert.equal(statSync(path).mode & 0o777, 0o600);

  json("index", path, sample("3_1"));
  const gallery = await engine.openGallery(path);
  assert.deepEqual(
    [matches(await gallery.search(again)), matches(await gallery.search(impostor))],
    [["ann"], ["3_1"]],
  );
  await gallery.destroy();
  assert.ok(!existsSync(path));
});

test("a second writer is refused, and killing the first loses nothing that it had stored", async () => {
  const path = newPath();
  const writer = spawn(process.execPath, filling(path), { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  const [lines, stored] = [createInterface(writer.stdout), []];
  lines.on("line", (id) => stored.push(id));
  try {
    await once(lines, "line");
    for (const attempt of [() => engine.openGallery(path), () => engine.destroyGallery(path)])
      await assert.rejects(attempt, { code: "gallery-in-use" });
  } finally {
    writer.kill("SIGKILL");
  }
  await once(lines, "close");
  const gallery = await engine.openGallery(path);
  assert.ok([0, 1].includes(gallery.size - stored.length), `${gallery.size} of ${stored.length}`);
  assert.ok(await gallery.remove(stored.at(-1)));
  await gallery.close();
  assert.equal(run("check", path).status, 0);
});

test("a write that the disk refuses fails, and leaves the earlier ones", async () => {
  const path = newPath();
  const empty = await engine.openGallery(path);
  await empty.add("first", impostor);
  await empty.close();
  const blocks = Math.ceil(statSync(path).size / 512) + 200;
  const limited = [
    "-c",
    `trap "" XFSZ; ulimit -f ${blocks}; exec "$@"`,
    "sh",
    process.execPath,
    ...filling(path),
  ];
  const { stdout, stderr } = spawnSync("sh", limited, { cwd: ROOT, encoding: "utf8" });
  assert.match(stderr, /code: 'storage-failed'/);
  assert.equal((await engine.openGallery(path)).size, 1 + stdout.trim().split("\n").length);
});

test("another kind of file is left as it is, and a missing folder or a deleted file is named", async () => {
  const [notes, path] = [newPath(), newPath()];
  writeFileSync(notes, "my notes");
  await assert.rejects(engine.openGallery(notes), { code: "invalid-gallery" });
  await assert.rejects(engine.destroyGallery(notes), { code: "invalid-gallery" });
  assert.equal(readFileSync(notes, "utf8"), "my notes");
  await assert.rejects(engine.openGallery(join(path, "inside")), {
    code: "storage-failed",
    message: /ENOENT/,
  });

  const gallery = await engine.openGallery(path);
  rmSync(path);
  await assert.rejects(gallery.add("ann", one), { code: "storage-failed", message: /deleted or replaced/ });
});

test("a template goes through JSON whole, and other JSON is refused", async () => {
  const template = await engine.extract(one);
  const parsed = JSON.parse(JSON.stringify({ template }));
  assert.deepEqual(Template.fromJSON(parsed.template).toBytes(), template.toBytes());
  for (const other of [parsed, parsed.template.slice(0, -8), "not base64!", null, 7])
    assert.throws(() => Template.fromJSON(other), { code: "invalid-template" });
});
