// What people already have: other programs' minutiae records, and the standard containers of images.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { crc32, deflateSync } from "node:zlib";
import { COMMAND, DATA, json, needsData, refuses, ROOT, run, sample, scratch } from "./support.ts";

const format = (name) => join(DATA, "formats", name);
const reaching = (scores, least) => scores.filter((score) => score >= least).length / scores.length;

describe("a minutiae record", () => {
  const records = scratch();
  json("extract", sample("1_1"), sample("3_1"), "-o", records, "--iso", "--ansi");

  test("of either standard matches its own finger, as an image or as a record, and no other", () => {
    for (const name of ["1_1.iso", "1_1.ansi"]) {
      const matches = (other) => json("compare", join(records, name), other).match;
      const others = [sample("1_1"), join(records, "1_1.iso"), sample("3_1"), join(records, "3_1.ansi")];
      assert.deepEqual(others.map(matches), [true, true, false, false], name);
    }
  });

  test("is indexed under any extension, found by a search, and due until its owner verifies", () => {
    const [folder, gallery] = [scratch(), join(scratch(), "staff.rpg")];
    copyFileSync(join(records, "1_1.ansi"), join(folder, "ann.dat"));
    copyFileSync(join(records, "3_1.iso"), join(folder, "bob.ist"));
    writeFileSync(join(folder, "notes.dat"), "not a print");
    assert.equal(json("index", gallery, folder).added, 2);
    const [best] = json("search", gallery, sample("1_1"));
    assert.deepEqual([best.id, best.match, best.cosine], ["ann", true, 0]);
    const due = () => json("list", gallery, "--due").map(({ id }) => id);
    assert.deepEqual(due().sort(), ["ann", "bob"]);
    assert.equal(json("verify", gallery, "bob", sample("1_1")).match, false);
    assert.equal(json("verify", gallery, "ann", sample("1_1")).match, true);
    assert.deepEqual(due(), ["bob"]);
  });

  test("beside its image is that image's labels, and no second print", () => {
    assert.equal(json("index", join(scratch(), "staff.rpg"), records).added, 2);
  });

  test("that is cut short, or meets a template with no minutiae, is refused with the cause", () => {
    const [record, short] = [join(records, "1_1.iso"), join(scratch(), "short.iso")];
    writeFileSync(short, readFileSync(record).subarray(0, 60));
    refuses(["compare", short, sample("1_1")], /short.iso: .*cut short/);
    refuses(["search", join(ROOT, "tests/fixtures/gallery.rpg"), record], /holds no minutiae/);
  });

  test("reads alike in all five editions, with each of its views", needsData, () => {
    const editions = readdirSync(join(DATA, "formats")).filter((name) => name.endsWith(".dat"));
    assert.equal(editions.length, 5);
    const gallery = join(scratch(), "staff.rpg");
    json("index", gallery, ...editions.map(format));
    for (const { fingers } of json("list", gallery))
      assert.deepEqual(fingers.map(({ name }) => name).sort(), ["left-index", "right-index"]);
    const template = (name) => readFileSync(json("extract", format(name), "-o", scratch())[0].template);
    assert.deepEqual(template("iso19794p2v2011.dat"), template("iso19794p2v2005.dat"));
    assert.deepEqual(template("ansi378v2009am1.dat"), template("ansi378v2009.dat"));
    assert.ok(json("compare", format("ansi378v2009.dat"), format("iso19794p2v2011.dat")).score > 60);
  });

  test(
    "of another vendor is told from images with an EER under 5%, and the score's promise kept",
    needsData,
    () => {
      const impostors = [];
      const rates = readdirSync(join(DATA, "records")).map((set) => {
        const stems = readdirSync(join(DATA, "records", set)).map((name) => name.replace(".iso", ""));
        const pairs = stems.flatMap((a) => stems.filter((b) => b !== a).map((b) => [a, b]));
        const list = join(scratch(), "pairs.csv");
        const row = ([a, b]) => `${DATA}/eval/${set}/${a}.png,${DATA}/records/${set}/${b}.iso`;
        writeFileSync(list, pairs.map(row).join("\n"));
        const scores = json("compare", "--pairs", list).map(({ score }) => score ?? 0);
        const [genuine, impostor] = [true, false].map((same) =>
          scores.filter((_, index) => (pairs[index][0].slice(0, 3) === pairs[index][1].slice(0, 3)) === same),
        );
        impostors.push(...impostor);
        return Math.min(...genuine.map((at) => Math.max(1 - reaching(genuine, at), reaching(impostor, at))));
      });
      for (const least of [10, 20, 30, 40])
        assert.ok(reaching(impostors, least) <= 10 ** (-least / 10), `${least}`);
      const mean = rates.reduce((sum, rate) => sum + rate) / rates.length;
      assert.ok(rates.length === 6 && mean < 0.05, `${mean} of ${rates}`);
    },
  );
});

test("a 25-megapixel RGBA image is judged within 500 MB", () => {
  const number = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  const header = Buffer.concat([number(5000), number(5000), Buffer.of(8, 6, 0, 0, 0)]);
  const pixels = deflateSync(Buffer.alloc(5000 * (1 + 4 * 5000)), { level: 1 });
  const [path, magic] = [join(scratch(), "large.png"), Buffer.from("\x89PNG\r\n\x1a\n", "latin1")];
  writeFileSync(
    path,
    Buffer.concat([magic, chunk("IHDR", header), chunk("IDAT", pixels), chunk("IEND", Buffer.of())]),
  );
  const capped = [
    "-c",
    'ulimit -v 488281 && exec "$@"',
    "sh",
    COMMAND,
    "compare",
    path,
    sample("1_1"),
    "--dpi",
    "1000",
  ];
  const { status, stderr } = spawnSync("sh", capped, { encoding: "utf8" });
  assert.equal(status, 2, stderr);
  assert.match(stderr, /large.png: the image is blank/);
});

describe("images from other programs", needsData, () => {
  test("the rarer kinds of TIFF match their finger", () => {
    for (const name of ["bigtiff", "fax3", "grey_alpha", "ycbcr_jpeg"])
      assert.ok(
        json("compare", join(DATA, `cases/${name}.tif`), format("fvc2002_db1_102_1.bmp")).match,
        name,
      );
  });

  test("JPEG 2000, and containers of one finger, give a print", () => {
    const files = ["img.jp2", "iso19794-4_jpeg2000.fir", "iso19794-4_wsq.fir", "type9-13.an2k"].map(format);
    for (const { image, quality } of json("extract", ...files, "-o", scratch()))
      assert.ok(quality > 50, image);
  });

  test("a ten-print card enrols as one person, and is refused where one print goes", () => {
    const gallery = join(scratch(), "cards.rpg");
    assert.equal(run("enroll", gallery, "ann", format("tenprint.an2")).status, 0);
    const [{ fingers }] = json("list", gallery);
    assert.equal(fingers.length, 10, JSON.stringify(fingers));
    assert.ok(json("verify", gallery, "ann", join(DATA, "cases/says_255_dpi_rolled.wsq")).match);
    assert.equal(json("verify", gallery, "ann", sample("1_1")).match, false);
    refuses(["enroll", gallery, "bob", format("tenprint-type14.an2")], /"ann"/);
    refuses(["compare", format("tenprint.an2"), sample("1_1")], /holds 14 images of fingers/);
  });
});
