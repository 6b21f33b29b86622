import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, linkSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { needsPostgres, startPostgres } from "./postgres.ts";
import { COMMAND, json, refuses, ROOT, run, sample, sampleFolder, scratch } from "./support.ts";

const TEACHER = join(ROOT, "shared/models/teacher.safetensors");
const [finger, probe, twin, stranger] = ["1_1", "1_2", "2_1", "3_1"].map(sample);
const [{ template }] = json("extract", stranger, "-o", scratch());

/** A folder of `count` templates, all the stranger's, under different names. */
function crowd(prefix, count) {
  const folder = scratch();
  for (let index = 0; index < count; index++) linkSync(template, join(folder, `${prefix}${index}.rpt`));
  return folder;
}

function copied(source, name) {
  const path = join(scratch(), name);
  copyFileSync(source, path);
  return path;
}

const newFile = () => join(scratch(), "gallery.rpg");

/** What a gallery does wherever it is kept. */
function behavesAsAGallery(newGallery) {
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

  test("skips a bad image, repeats nothing and overwrites nothing", () => {
    const [gallery, bad] = [newGallery(), join(scratch(), "bad.png")];
    writeFileSync(bad, "not an image");
    const { status, stderr } = run("index", gallery, finger, bad);
    assert.deepEqual([status, /skipped .*bad.png: not a PNG/.test(stderr)], [0, true]);
    const again = json("index", gallery, finger, twin);
    assert.deepEqual([again.added, again.unchanged, again.entries], [1, 1, 2]);

    const namesake = copied(stranger, "1_1.png");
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
}

describe("a gallery in a file", () => {
  behavesAsAGallery(newFile);

  test("is for its owner only, and is never made of another file", () => {
    const [gallery, print] = [newFile(), copied(finger, "print.png")];
    refuses(["search", gallery, probe], /gallery.rpg/);
    refuses(["remove", gallery, "1_1"], /gallery.rpg/);
    assert.equal(existsSync(gallery), false);
    json("index", gallery, finger);
    assert.equal(statSync(gallery).mode & 0o777, 0o600);
    refuses(["index", print, twin], /print.png: not a valid gallery/);
    assert.deepEqual(readFileSync(print), readFileSync(finger));
  });

  test("keeps what it held when index is killed or the disk fills, and then takes the rest", async () => {
    const [gallery, many] = [newFile(), crowd("other", 8000)];
    json("index", gallery, finger);
    // A limit on the size of files fails a write as a full disk does.
    const limited = `trap '' XFSZ; ulimit -f ${Math.ceil(statSync(gallery).size / 1024) + 3000}; exec "$@"`;
    const full = spawnSync("bash", ["-c", limited, "-", COMMAND, "index", gallery, many], {
      encoding: "utf8",
    });
    assert.deepEqual([full.status, /storage failed/.test(full.stderr)], [2, true]);
    assert.equal(json("index", gallery, finger).entries, 1 + 512);

    const [size, writer] = [statSync(gallery).size, spawn(COMMAND, ["index", gallery, many])];
    const ended = once(writer, "exit");
    while (statSync(gallery).size === size) await setTimeout(1);
    writer.kill("SIGKILL");
    await ended;
    assert.equal(json("search", gallery, probe)[0].id, "1_1");
    assert.equal(json("index", gallery, many).entries, 8001);
  });

  test("of format version 1 opens whole", () => {
    const gallery = newFile();
    copyFileSync(join(ROOT, "tests/fixtures/gallery.rpg"), gallery);
    const hits = json("search", gallery, probe).map(({ id, match }) => [id, match]);
    assert.deepEqual(hits, [
      ["1_1", true],
      ["2_1", false],
    ]);
    assert.equal(json("index", gallery, stranger).entries, 3);
  });
});

describe("a gallery in PostgreSQL", needsPostgres, () => {
  let newDatabase;
  before(async () => (newDatabase = await startPostgres()));
  behavesAsAGallery(() => newDatabase().url);

  test("finds a row that an app inserted as the manual shows, with or without an index", () => {
    const { url, sql } = newDatabase();
    json("index", url, twin, crowd("other", 60));
    const bytes = readFileSync(json("extract", finger, "-o", scratch())[0].template);
    const embedding = Array.from(new Int8Array(bytes.subarray(60, 572)), (value) => value / 1000);
    const [index, insert] = readFileSync(join(ROOT, "docs/search.md"), "utf8").match(
      /^(INSERT|CREATE INDEX)[^;]*/gm,
    );
    const values = `'app', '${JSON.stringify(embedding)}', '\\x${bytes.toString("hex")}'`;
    sql(`PREPARE enrol AS ${insert}; EXECUTE enrol(${values})`);
    const hits = json("search", url, probe, "--top", 1);
    assert.deepEqual(hits, [{ id: "app", ...json("compare", finger, probe) }]);
    sql(`${index}; ALTER ROLE tester SET enable_seqscan = off`);
    assert.deepEqual(json("search", url, probe, "--top", 1), hits);
  });

  test("says what is wrong, and never repeats the password", () => {
    const { url, sql } = newDatabase();
    refuses(["search", url, probe], /holds no gallery/);
    refuses(["search", `${url}?sslmode=require`, probe], /TLS/);
    refuses(["search", `${url}_absent`, probe], /does not exist/, /^(?![^]*secret)/);
    json("index", url, finger);
    sql("UPDATE ridgeprint_gallery SET format_version = 2");
    refuses(["search", url, probe], /format version 2; upgrade/);
  });
});

test("bench-search finds real mates among derived entries", () => {
  const samples = sampleFolder();
  const results = json(
    "bench-search",
    samples,
    "--distractors",
    crowd("other", 3),
    "--size",
    3000,
    "-o",
    scratch(),
  );
  assert.deepEqual([results.entries, results.derived, results.probes], [3000, 2994, 1]);
  assert.deepEqual([results.rank_1, results.mates_kept, results.false_positive_identification], [1, 1, 0]);
});
