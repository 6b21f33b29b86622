import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { createEngine, Template } from "ridgeprint";
import { crowd } from "./crowd.ts";
import { limitQuota, openWithEngine, profile, site } from "./sdk-page.ts";
import { json, near, ROOT, run, sample, scratch } from "./support.ts";

const [one, again, twin, impostor] = ["1_1", "1_2", "2_1", "3_1"].map((name) => readFileSync(sample(name)));
const matches = (results) => results.filter(({ match }) => match).map(({ id }) => id);

describe("in Node's memory", () => {
  let engine;
  before(async () => (engine = await createEngine()));

  test("prints are added, found, ranked and removed", async () => {
    const gallery = await engine.openGallery();
    assert.deepEqual(await gallery.search(one), []);
    await gallery.add("ann", one);
    await gallery.add([
      { id: "twin", print: await engine.extract(twin) },
      { id: "bob", print: impostor },
    ]);
    const results = await gallery.search(again);
    assert.deepEqual([gallery.size, results.length, matches(results)], [3, 3, ["ann"]]);
    near(
      results[0].score,
      (await engine.compare(await engine.extract(one), await engine.extract(again))).score,
      0.01,
    );
    assert.equal((await gallery.search(again, { top: 1 })).length, 1);
    assert.deepEqual(matches(await gallery.search(again, { threshold: results[0].score - 1 })), []);
    assert.deepEqual(
      [await gallery.remove("ann"), await gallery.remove("ann"), gallery.size],
      [true, false, 2],
    );
    assert.deepEqual(matches(await gallery.search(again)), []);
  });

  test("a person's fingers are enrolled and removed singly, with the verdicts of the command", async () => {
    const gallery = await engine.openGallery();
    await gallery.enroll("ann", [one], { finger: "right-index" });
    const ann = await gallery.enroll("ann", [impostor], { finger: "left-thumb" });
    assert.deepEqual([gallery.size, ann.fingers.length, await gallery.list()], [1, 2, [ann]]);
    await assert.rejects(gallery.enroll("bo", [again]), { code: "duplicate-finger", id: "ann" });
    await assert.rejects(gallery.enroll("ann", [twin], { finger: "left-thumb" }), { code: "duplicate-id" });
    await assert.rejects(gallery.enroll("bo", [twin, impostor]), { code: "different-fingers", touch: 1 });
    await assert.rejects(gallery.verify("bo", again), { code: "unknown-id" });

    const [file, probe] = ["gallery.rpg", "probe.rpt"].map((name) => join(scratch(), name));
    writeFileSync(file, Buffer.from(await (await gallery.save()).arrayBuffer()));
    writeFileSync(probe, (await engine.extract(again)).toBytes());
    near((await gallery.verify("ann", again)).score, json("verify", file, "ann", probe).score, 0.01);
    assert.equal(await gallery.remove("ann", { finger: "right-index" }), true);
    assert.deepEqual(
      [matches(await gallery.search(again)), matches(await gallery.search(impostor))],
      [[], ["ann"]],
    );
  });

  test("thousands stream in by batches, and a batch with a bad entry is left out whole", async () => {
    const gallery = await engine.openGallery();
    const others = crowd((await engine.extract(impostor)).toBytes(), 2500);
    async function* entries() {
      yield { id: "ann", print: one };
      for (const [index, bytes] of others.entries())
        yield { id: `crowd-${index}`, print: Template.fromBytes(bytes) };
      yield { id: "notes", print: Buffer.from("not an image") };
    }
    await assert.rejects(gallery.add(entries()), { code: "unsupported-format", message: /^"notes": / });
    assert.equal(gallery.size, 2000);
    const copy = await engine.openGallery(await (await gallery.save()).arrayBuffer());
    assert.deepEqual([copy.size, (await copy.search(again))[0].id], [2000, "ann"]);
  });

  test("each misuse has its code, and changes nothing", async () => {
    const gallery = await engine.openGallery();
    await gallery.add("ann", one);
    const saved = await gallery.save();
    for (const [code, attempt] of [
      [
        "duplicate-id",
        () =>
          gallery.add([
            { id: "bob", print: impostor },
            { id: "ann", print: twin },
          ]),
      ],
      ["invalid-id", () => gallery.add("", one)],
      ["invalid-id", () => gallery.add(17, one)],
      ["invalid-argument", () => gallery.add([null])],
      ["invalid-argument", () => gallery.search(one, { top: 1e9 })],
      ["invalid-threshold", () => gallery.search(one, { threshold: 0 })],
      ["aborted", () => gallery.add("bob", impostor, { signal: AbortSignal.abort() })],
      ["invalid-gallery", () => engine.openGallery(one)],
      ["invalid-gallery", () => engine.openGallery(new Blob())],
      ["invalid-gallery", () => engine.openGallery(saved.slice(0, -1))],
      ["storage-unavailable", () => engine.openVault("staff")],
    ])
      await assert.rejects(attempt, { name: "RidgeprintError", code }, String(attempt));
    assert.equal(gallery.size, 1);
    await gallery.close();
    await assert.rejects(gallery.search(one), { code: "closed" });
  });

  test("a damaged entry is passed over and named", async () => {
    const whole = await engine.openGallery();
    await whole.add([
      { id: "ann", print: one },
      { id: "bob", print: impostor },
    ]);
    const [bytes, reports] = [new Uint8Array(await (await whole.save()).arrayBuffer()), []];
    bytes[bytes.length - 2000] ^= 1;
    const gallery = await engine.openGallery(bytes, {
      onDamage: ({ code, message }) => reports.push(`${code}: ${message}`),
    });
    assert.deepEqual(matches(await gallery.search(again)), ["ann"]);
    assert.match(reports.join("\n"), /^damaged-record: the entry "bob" is damaged[^\n]*$/);
  });

  test("a gallery of another model is searched and added to with that model", async () => {
    const earlier = await createEngine({ model: join(ROOT, "shared/models/teacher.safetensors") });
    const original = await earlier.openGallery();
    await original.add("ann", one);
    const [expected, saved] = [await original.search(again), await original.save()];
    earlier.dispose();
    const gallery = await engine.openGallery(saved);
    assert.equal(gallery.model, earlier.model);
    assert.deepEqual(await gallery.search(again), expected);
    await gallery.add("bob", impostor);
    assert.deepEqual(matches(await gallery.search(impostor)), ["bob"]);
    await assert.rejects(gallery.search(await engine.extract(again)), { code: "model-mismatch" });
  });
});

describe("in the origin private file system", () => {
  test("one tab at a time holds it, and it outlives that tab until it is destroyed", async () => {
    const context = await profile();
    const [first, second] = await Promise.all([openWithEngine({ context }), openWithEngine({ context })]);
    await first.evaluate(async () => (await engine.openGallery("a/b")).add("ann", one));
    assert.match(
      await second.evaluate(() => failure(engine.openGallery("a/b"))),
      /^gallery-in-use: the gallery "a\/b"/,
    );
    await first.close();
    const results = await second.evaluate(async () => {
      const gallery = await engine.openGallery("a/b");
      const found = matches(await gallery.search(again));
      await gallery.destroy();
      return [found, (await engine.openGallery("a/b")).size];
    });
    assert.deepEqual(results, [["ann"], 0]);
  });

  test("the command's file opens in a page, and the page's in the command", async () => {
    assert.equal(run("index", join(site, "native.rpg"), sample("1_1")).status, 0);
    const page = await openWithEngine();
    const { refused, found, saved } = await page.evaluate(async () => {
      const from = await file("native.rpg");
      const refused = [await code(engine.openGallery("all", { from: one }))];
      await (await engine.openGallery("all", { from })).close();
      refused.push(await code(engine.openGallery("all", { from })));
      const gallery = await engine.openGallery("all");
      await gallery.add("bob", impostor);
      const [found, blob] = [matches(await gallery.search(again)), await gallery.save()];
      await gallery.destroy();
      engine.dispose();
      return { refused, found, saved: new Uint8Array(await blob.arrayBuffer()) };
    });
    assert.deepEqual([refused, found], [["invalid-gallery", "invalid-argument"], ["1_1"]]);
    const path = join(scratch(), "page.rpg");
    writeFileSync(path, saved);
    assert.deepEqual(matches(json("search", path, sample("3_1"))), ["bob"]);
  });

  test("a full quota refuses a batch, and loses nothing already stored", async () => {
    const page = await openWithEngine();
    await limitQuota(page, 6 << 20);
    const results = await page.evaluate(async () => {
      const gallery = await engine.openGallery("all");
      await gallery.add("ann", one);
      const print = await engine.extract(impostor);
      const refused = await code(
        gallery.add(Array.from({ length: 3000 }, (_, id) => ({ id: String(id), print }))),
      );
      const { size } = gallery;
      await gallery.close();
      const reopened = await engine.openGallery("all");
      return [refused, size % 1000, reopened.size - size, matches(await reopened.search(again))];
    });
    assert.deepEqual(results, ["storage-full", 1, 0, ["ann"]]);
  });
});
