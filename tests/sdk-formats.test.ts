// Files other than a reader's PNG or BMP, in the package.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openWithEngine, site } from "./sdk-page.ts";
import { DATA, json, needsData, scratch } from "./support.ts";

test("the other decoders are fetched when a file first needs them, and again if that fails", async () => {
  const page = await openWithEngine();
  let downloads = 0;
  await page.route("**/decoders.wasm", (route) => (downloads++ === 0 ? route.abort() : route.continue()));
  const withoutThem = await page.evaluate(async () => {
    const { iso } = await engine.analyse(one);
    return Promise.all([code(engine.extract(iso)), code(engine.extract(new Blob(["notes"])))]);
  });
  assert.deepEqual([withoutThem, downloads], [["no failure", "unsupported-format"], 0]);
  const withThem = await page.evaluate(async () => {
    const webp = await file("A_1.webp");
    const offline = await code(engine.extract(webp));
    const calls = [engine.extract(webp), engine.decode(webp), engine.extract(webp.slice(0, 2000))];
    return [
      offline,
      ...(await Promise.all(calls.map(code))),
      await code(engine.extract(new Blob(["P5 9000 9000 255\n"]))),
    ];
  });
  const expected = ["asset-unavailable", "no failure", "no failure", "corrupt-image", "image-too-large"];
  assert.deepEqual([withThem, downloads], [expected, 2]);
});

test("a format that the browser cannot decode either is named", async () => {
  const page = await openWithEngine();
  const heic = "\0\0\0\x18ftypheic\0\0\0\0mif1heic";
  const refusal = await page.evaluate((bytes) => failure(engine.extract(new Blob([bytes]))), heic);
  assert.match(refusal, /^unsupported-format: HEIC files cannot be read/);
});

test("an AVIF is read by the browser's own decoder", async () => {
  copyFileSync(join(import.meta.dirname, "samples/1_1.avif"), join(site, "1_1.avif"));
  const page = await openWithEngine();
  const match = await page.evaluate(async () => {
    const [a, b] = [await engine.extract(await file("1_1.avif")), await engine.extract(one)];
    return (await engine.compare(a, b)).match;
  });
  assert.equal(match, true);
});

test("a record is enrolled, found, and renewed by the touch that verifies it", async () => {
  const page = await openWithEngine();
  const results = await page.evaluate(async () => {
    const [{ iso }, { ansi }] = [await engine.analyse(one), await engine.analyse(impostor)];
    const [vault, gallery] = [await engine.openVault("records"), await engine.openGallery()];
    for (const store of [vault, gallery])
      for (const [id, record] of Object.entries({ ann: iso, bob: ansi })) await store.enroll(id, [record]);
    const template = sdk.Template.fromBytes((await engine.extract(iso)).toBytes());
    const found = [matches(await gallery.search(one)), matches(await gallery.search(template))];
    return {
      isRecord: template.isRecord,
      found,
      verified: (await vault.verify("ann", one)).match,
      due: ids(await vault.due()),
    };
  });
  assert.deepEqual(results, { isRecord: true, found: [["ann"], ["ann"]], verified: true, due: ["bob"] });
});

test("other programs' files give the command's templates, and a card one person", needsData, async () => {
  const names = [
    "formats/img.jp2",
    "formats/iso19794-4_wsq.fir",
    "cases/fax3.tif",
    "formats/ansi378v2009.dat",
  ];
  const page = await openWithEngine();
  for (const path of names.map((name) => join(DATA, name))) {
    writeFileSync(join(site, "print"), readFileSync(path));
    const bytes = await page.evaluate(async () => {
      const print = await (await fetch("print", { cache: "no-store" })).blob();
      return [...(await engine.extract(print)).toBytes()];
    });
    assert.ok(
      readFileSync(json("extract", path, "-o", scratch())[0].template).equals(Buffer.from(bytes)),
      path,
    );
  }
  copyFileSync(join(DATA, "formats/tenprint-type14.an2"), join(site, "card.an2"));
  const fingers = await page.evaluate(async () => {
    const [stores, card] = [
      [await engine.openGallery(), await engine.openVault("cards")],
      await file("card.an2"),
    ];
    return Promise.all(stores.map(async (store) => (await store.enroll("ann", [card])).fingers.length));
  });
  assert.deepEqual(fingers, [10, 10]);
});
