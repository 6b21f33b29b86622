// Stored data outlives the model. The fixtures stand for what users hold: once released, never make them again.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { createEngine, Template } from "ridgeprint";
import { openWithEngine, site } from "./sdk-page.ts";
import { DATA, json, near, ROOT, run, sample, scratch } from "./support.ts";

const FIXTURES = join(ROOT, "tests/fixtures");
const PASSPHRASE = "a fixture, and no secret";
const fixture = (name) => readFileSync(join(FIXTURES, name));
const { identity, description } = JSON.parse(fixture("model.json"));
cpSync(FIXTURES, join(site, "fixtures"), { recursive: true });

test("the first model loads as described, and its template matches a new impression", async () => {
  const model = fixture("model.safetensors");
  const { __metadata__ } = JSON.parse(model.subarray(8, 8 + model.readUInt32LE(0)));
  assert.deepEqual(JSON.parse(__metadata__.ridgeprint), description);

  const engine = await createEngine({ model });
  const stored = Template.fromBytes(fixture("template.rpt"));
  assert.deepEqual([engine.model, stored.model], [identity, identity]);
  const compare = async (name) => engine.compare(stored, await engine.extract(readFileSync(sample(name))));
  assert.ok((await compare("1_1")).cosine > 0.99);
  assert.deepEqual([(await compare("1_2")).match, (await compare("3_1")).match], [true, false]);
});

/** A copy that can be changed, of a file that may be read-only. */
function copyOf(path) {
  const copy = join(scratch(), "gallery.rpg");
  writeFileSync(copy, readFileSync(path));
  return copy;
}

test("the first gallery file is searched unchanged, and keeps its scores through its upgrade", () => {
  const gallery = copyOf(join(FIXTURES, "gallery.rpg"));
  const search = () => json("search", gallery, join(FIXTURES, "template.rpt"));
  const before = search();
  assert.deepEqual(
    before.map(({ id, match }) => [id, match]),
    [
      ["1_1", true],
      ["2_1", false],
    ],
  );
  near(before[0].score, 153.128, 0.01);
  near(json("search", gallery, sample("1_2"))[0].score, 134.33, 2);
  assert.equal(run("check", gallery).status, 0);
  assert.ok(readFileSync(gallery).equals(fixture("gallery.rpg")));

  assert.equal(json("index", gallery, sample("3_1")).entries, 3);
  assert.equal(json("remove", gallery, "3_1").entries, 2);
  assert.deepEqual([readFileSync(gallery)[4], search(), run("check", gallery).status], [2, before, 0]);
});

const RELEASED = join(DATA, "../released");
const needsReleased = {
  skip: !existsSync(RELEASED) && process.env.CI !== "true" && `nothing at ${RELEASED}`,
};

test("the first release's own template and gallery are scored on today's scale", needsReleased, () => {
  const [template, gallery] = [join(RELEASED, "1_1.rpt"), copyOf(join(RELEASED, "gallery.rpg"))];
  // Repairing a whole gallery only upgrades it.
  for (const options of [[], ["--repair"]]) {
    assert.equal(run("check", gallery, ...options).status, 0);
    const [best] = json("search", gallery, join(RELEASED, "2_2.png"));
    assert.deepEqual([best.id, best.match], ["2_1", true]);
    near(best.score, 84.17, 2);
    const [own] = json("search", gallery, template);
    assert.equal(own.id, "1_1");
    near(own.score, 292.5, 0.01);
  }
});

/** Puts in a page's storage all that the first release left there. */
async function withReleasedStorage() {
  writeFileSync(join(site, "browser-storage.json"), gunzipSync(fixture("browser-storage.json.gz")));
  const page = await openWithEngine();
  await page.evaluate(async () => {
    const revived = async (value) => {
      if (value?.$bytes) return Uint8Array.from(atob(value.$bytes), (character) => character.charCodeAt(0));
      if (value?.$key)
        return crypto.subtle.importKey("jwk", value.$key, value.algorithm, false, value.$key.key_ops);
      if (typeof value !== "object") return value;
      for (const key of Object.keys(value)) value[key] = await revived(value[key]);
      return value;
    };
    const { databases, files } = await revived(await (await fetch("browser-storage.json")).json());
    for (const { name, version, stores } of databases) {
      const request = indexedDB.open(name, version);
      request.onupgradeneeded = () => {
        for (const { name, autoIncrement, indexes, rows } of stores) {
          const store = request.result.createObjectStore(name, { autoIncrement });
          for (const [name, keyPath] of indexes) store.createIndex(name, keyPath);
          for (const [key, row] of rows) store.add(row, key);
        }
      };
      await new Promise((resolve) => (request.onsuccess = resolve));
      request.result.close();
    }
    for (const { folder, name, content } of files) {
      const parent = await (
        await navigator.storage.getDirectory()
      ).getDirectoryHandle(folder, { create: true });
      await new Blob([content])
        .stream()
        .pipeTo(await (await parent.getFileHandle(name, { create: true })).createWritable());
    }
  });
  return page;
}

for (const [name, options] of [
  ["default key", {}],
  ["passphrase", { passphrase: PASSPHRASE }],
]) {
  test(`the first release's vault with a ${name} opens whole, and can be changed`, async () => {
    const { score, ...results } = await (
      await withReleasedStorage()
    ).evaluate(
      async ([name, options]) => {
        const vault = await engine.openVault(name, options);
        const listed = (await vault.list()).map(({ id, touches }) => [id, touches]);
        const [{ score }, identified] = [
          await vault.verify("ann", again),
          matches(await vault.identify(impostor)),
        ];
        await Promise.all([vault.remove("Zoë"), vault.enroll("cy", [twin])]);
        const after = [one, twin, impostor].map(async (print) => matches(await vault.identify(print)));
        return {
          listed,
          score,
          identified,
          after: await Promise.all(after),
          damaged: await vault.removeDamaged(),
        };
      },
      [name, options],
    );
    near(score, 367.25, 2);
    assert.deepEqual(results, {
      listed: [
        ["Zoë", 1],
        ["ann", 2],
      ],
      identified: ["Zoë"],
      after: [["ann"], ["cy"], []],
      damaged: 0,
    });
  });
}

test("the first release's named gallery opens whole, and uses the room of its removed entry", async () => {
  const { score, ...results } = await (
    await withReleasedStorage()
  ).evaluate(async () => {
    const reports = [];
    const open = () => engine.openGallery("visitors", { onDamage: ({ message }) => reports.push(message) });
    const gallery = await open();
    const [hits, { size }] = [await gallery.search(again), await gallery.save()];
    await gallery.add("cy", twin);
    await gallery.close();
    const reopened = await open();
    const [found, grown] = [matches(await reopened.search(twin)), (await reopened.save()).size - size];
    return { score: hits[0].score, before: ids(hits), found, entries: reopened.size, grown, reports };
  });
  near(score, 184.39, 2);
  assert.deepEqual(results, { before: ["ann", "Zoë"], found: ["cy"], entries: 3, grown: 0, reports: [] });
});

test("another model refuses that template", async () => {
  const engine = await createEngine({ model: join(ROOT, "shared/models/teacher.safetensors") });
  const [stored, fresh] = [
    Template.fromBytes(fixture("template.rpt")),
    await engine.extract(readFileSync(sample("1_1"))),
  ];
  await assert.rejects(engine.compare(stored, fresh), { code: "model-mismatch" });
});

test("the first export opens under another model, because it carries its own", async () => {
  const page = await openWithEngine({ model: "teacher.safetensors" });
  const results = await page.evaluate(async (passphrase) => {
    const vault = await engine.openVault("staff");
    return {
      imported: await vault.import(await file("fixtures/vault.rpv"), passphrase),
      due: (await vault.due()).map(({ id, touches, model }) => [id, touches, model]),
      verified: [(await vault.verify("ann", again)).match, (await vault.verify("ann", twin)).match],
      identified: matches(await vault.identify(impostor)),
    };
  }, PASSPHRASE);
  assert.deepEqual(results, {
    imported: 2,
    due: [
      ["Zoë", 1, identity],
      ["ann", 2, identity],
    ],
    verified: [true, false],
    identified: ["Zoë"],
  });
});

test("with renewal off, an entry keeps its model until it is enrolled again, and then the model goes", async () => {
  const page = await openWithEngine({ model: "fixtures/model.safetensors" });
  const seen = await page.evaluate(async () => {
    const before = await engine.openVault("staff");
    await before.enroll("ann", [one]);
    const [score, oldTemplate] = [(await before.verify("ann", again)).score, await engine.extract(one)];
    engine.dispose();

    const upgraded = await sdk.createEngine({ model: "teacher.safetensors" });
    const vault = await upgraded.openVault("staff", { renew: false });
    const state = async () => ({
      due: ids(await vault.due()),
      found: [...matches(await vault.identify(again)), ...matches(await vault.identify(impostor))],
      models: await inStore("staff", "models", (store) => store.count()),
    });
    await vault.enroll("bob", [impostor]);
    const sameScore = (await vault.verify("ann", again)).score === score;
    const refused = [
      await code(vault.verify("bob", oldTemplate)),
      await code(vault.identify(oldTemplate)),
      await code(vault.enroll("cy", [oldTemplate])),
      await code(before.list()),
    ];
    const mixed = await state();
    await vault.enroll("ann", [one], { replace: true });
    return { sameScore, refused, mixed, renewed: await state() };
  });
  assert.deepEqual(seen, {
    sameScore: true,
    refused: ["model-mismatch", "model-mismatch", "model-mismatch", "disposed"],
    mixed: { due: ["ann"], found: ["ann", "bob"], models: 2 },
    renewed: { due: [], found: ["ann", "bob"], models: 1 },
  });
});
