import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { behavesAsAGallery, checked, copied, crowd, finger, heldIndex, probe, twin } from "./galleries.ts";
import { COMMAND, json, refuses, run, sampleFolder, scratch } from "./support.ts";

const newFile = () => join(scratch(), "gallery.rpg");

function change(path, edit) {
  const bytes = readFileSync(path);
  edit(bytes);
  writeFileSync(path, bytes);
}

/** A limit on the size of files fails a write as a full disk does. */
function withRoomFor(kilobytes, ...args) {
  const limited = `trap '' XFSZ; ulimit -f ${kilobytes}; exec "$@"`;
  return spawnSync("bash", ["-c", limited, "-", COMMAND, ...args], { encoding: "utf8" });
}

describe("a gallery in a file", () => {
  behavesAsAGallery({
    newGallery: newFile,
    exists: existsSync,
    damageEntry: (path, id) => change(path, (bytes) => (bytes[bytes.lastIndexOf(`\x03${id}\0`) + 2000] ^= 1)),
    changeModel: change,
  });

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
    const full = withRoomFor(Math.ceil(statSync(gallery).size / 1024) + 3000, "index", gallery, many);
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

  test("is not left behind by a first run that fills the disk", () => {
    for (const kilobytes of [100, 1500]) {
      const gallery = newFile();
      assert.deepEqual(
        [withRoomFor(kilobytes, "index", gallery, finger).status, existsSync(gallery)],
        [2, false],
      );
    }
  });

  test("still finds the entries on a zeroed page of keys, and says that it is damaged", () => {
    const gallery = newFile();
    json("index", gallery, finger, crowd("other", 31));
    change(gallery, (bytes) => {
      const keys = 4096 * Math.ceil((52 + bytes.readUInt32LE(24)) / 4096);
      bytes.fill(0, keys, keys + 4096);
    });
    const { stdout, stderr } = run("search", gallery, probe);
    assert.match(stdout, /^match .* 1_1$/m);
    assert.match(stderr, /the index of the entry "1_1" is damaged/);
    const { status, entries, repaired } = checked(gallery, "--repair");
    assert.deepEqual([status, entries, repaired.length], [0, 32, 32]);
  });

  test("that is cut short is refused, and a repair keeps the entries before the cut", () => {
    const gallery = newFile();
    json("index", gallery, finger, twin);
    truncateSync(gallery, statSync(gallery).size - 1);
    refuses(["search", gallery, probe], /cut short/);
    assert.deepEqual([checked(gallery).status, checked(gallery, "--repair").entries], [1, 1]);
    assert.equal(json("search", gallery, probe)[0].match, true);
  });

  test("does not grow as entries come and go", () => {
    const [gallery, visitors] = [newFile(), crowd("other", 600)];
    const sizes = [1, 2, 3].map(() => {
      json("index", gallery, finger, visitors);
      assert.equal(
        json("remove", gallery, ...Array.from({ length: 600 }, (_, id) => `other${id}`)).entries,
        1,
      );
      return statSync(gallery).size;
    });
    assert.equal(new Set(sizes).size, 1);
  });

  for (const replace of [renameSync, copyFileSync]) {
    test(`fails index if ${replace.name} replaces it meanwhile, and leaves the new file alone`, async () => {
      const [gallery, backup] = [newFile(), newFile()];
      json("index", gallery, finger);
      json("index", backup, twin);
      const [bytes, release] = [readFileSync(backup), await heldIndex(gallery, join(scratch(), "slow.rpt"))];
      replace(backup, gallery);
      const { status, stdout, stderr } = await release();
      assert.deepEqual([status, stdout, /was replaced/.test(stderr)], [2, "", true]);
      assert.ok(readFileSync(gallery).equals(bytes));
    });
  }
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
