// Other tabs, closed tabs, a full quota and damage each lose nothing else, and say what happened.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { limitQuota, openWithEngine, profile } from "./sdk-page.ts";

async function tab(context) {
  const page = await openWithEngine({ context });
  await page.evaluate(async () => void (window.vault = await engine.openVault("staff")));
  return page;
}

test("two tabs share one key, one wins a race for an id, and each sees the other's changes", async () => {
  const context = await profile();
  const [first, second] = await Promise.all([tab(context), tab(context)]);
  const race = [first, second].map((page) => page.evaluate(() => code(vault.enroll("ann", [one]))));
  assert.deepEqual((await Promise.all(race)).sort(), ["duplicate-id", "no failure"]);

  const seen = () =>
    second.evaluate(async () => [
      matches(await vault.identify(again)),
      matches(await vault.identify(impostor)),
    ]);
  assert.deepEqual(await seen(), [["ann"], []]);
  await first.evaluate(() => vault.enroll("ann", [impostor], { replace: true }));
  assert.deepEqual(await seen(), [[], ["ann"]]);
  await first.evaluate(() => Promise.all([vault.remove("ann"), vault.enroll("bob", [one])]));
  assert.deepEqual(await seen(), [["bob"], []]);

  await first.evaluate(() => vault.destroy());
  assert.match(await second.evaluate(() => failure(vault.list())), /^closed: this vault was destroyed/);
  assert.deepEqual(await second.evaluate(() => indexedDB.databases()), []);
});

test("a tab closed halfway through replacing an entry leaves the old one", async () => {
  const context = await profile();
  const doomed = await tab(context);
  await doomed.evaluate(async () => {
    await vault.enroll("ann", [one]);
    await new Promise((halfway) => {
      // By its first `add` the transaction has deleted the old entry. Endless reads then keep it from committing.
      IDBObjectStore.prototype.add = function () {
        const read = () => Object.assign(this.count(), { onsuccess: read });
        halfway();
        return read();
      };
      void vault.enroll("ann", [impostor], { replace: true });
    });
  });
  await doomed.close();
  const next = await tab(context);
  assert.deepEqual(await next.evaluate(async () => matches(await vault.identify(again))), ["ann"]);
});

test("a full quota refuses a change, and the vault still verifies, throttles and shrinks", async () => {
  const page = await openWithEngine();
  await limitQuota(page, 8 << 20);
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("staff");
    await Promise.all([vault.enroll("ann", [one]), vault.enroll("bob", [impostor])]);
    await fillQuota();
    const refused = await failure(vault.enroll("ann", [twin], { replace: true }));
    const kept = matches(await vault.identify(again));
    const failures = await Promise.all(Array.from({ length: 6 }, () => code(vault.verify("ann", impostor))));
    return {
      refused,
      kept,
      last: failures.sort().at(-1),
      removed: await vault.remove("bob"),
      left: ids(await vault.list()),
    };
  });
  assert.match(results.refused, /^storage-full: .*free some space/);
  assert.deepEqual(
    [results.kept, results.last, results.removed, results.left],
    [["ann"], "throttled", true, ["ann"]],
  );
});

describe("damage", () => {
  let page;
  before(async () => {
    page = await openWithEngine();
    await page.evaluate(() => {
      /** A vault of Ann and Bob, opened again after `harm` has had its rows. */
      window.harmed = async (name, harm) => {
        const whole = await engine.openVault(name);
        await whole.enroll("ann", [one]);
        await whole.enroll("bob", [impostor]);
        const [ann, bob] = (await inStore(name, "summaries", (store) => store.getAll())).map(
          ({ slot }) => slot,
        );
        const get = (storeName, key) => inStore(name, storeName, (store) => store.get(key));
        const put = (storeName, key, row) => inStore(name, storeName, (store) => store.put(row, key));
        const flip = async (storeName, key) => {
          const row = await get(storeName, key);
          (row.sealed ?? row)[300] ^= 1;
          await put(storeName, key, row);
        };
        await harm({ ann, bob, get, put, flip });
        window.reports = [];
        return engine.openVault(name, { onDamage: (error) => reports.push(error.code) });
      };
    });
  });

  for (const [kind, harm] of Object.entries({
    "a flipped bit": "({ ann, flip }) => flip('entries', ann)",
    "another's record in its place":
      "async ({ ann, bob, get, put }) => put('entries', ann, await get('entries', bob))",
    "nonsense in both its rows":
      "async ({ ann, put }) => { await put('entries', ann, null); await put('summaries', 1, 7); }",
  })) {
    test(`an entry with ${kind} is reported, matches nobody, and harms no other`, async () => {
      await page.evaluate(
        `harmed(${JSON.stringify(kind)}, ${harm}).then((opened) => void (window.vault = opened))`,
      );
      const results = await page.evaluate(async (kind) => {
        const verified = await failure(vault.verify("ann", impostor));
        const identified = ids(await vault.identify(impostor));
        const copy = await engine.openVault(`copy of ${kind}`);
        await copy.import(await vault.export("correct horse"), "correct horse");
        const removed = [await vault.removeDamaged(), await vault.removeDamaged()];
        return {
          verified,
          identified,
          exported: ids(await copy.list()),
          reports,
          removed,
          left: ids(await vault.list()),
        };
      }, kind);
      assert.match(results.verified, /^damaged-record: the record of "ann" is damaged/);
      assert.deepEqual([results.identified, results.exported, results.left], [["bob"], ["bob"], ["bob"]]);
      assert.deepEqual(results.reports, ["damaged-record", "damaged-record"]);
      assert.deepEqual(results.removed, [1, 0]);
    });
  }

  test("a damaged summary loses nothing, since its entry has it all", async () => {
    const results = await page.evaluate(async () => {
      const vault = await harmed("summary", ({ flip }) => flip("summaries", 1));
      return [
        matches(await vault.identify(again)),
        await vault.removeDamaged(),
        ids(await vault.list()),
        reports,
      ];
    });
    assert.deepEqual(results, [["ann"], 0, ["ann", "bob"], []]);
  });

  test("a damaged model is reported to an engine that needs it, and mended by one that has it", async () => {
    const results = await page.evaluate(async () => {
      const vault = await harmed("model", ({ flip }) => flip("models", engine.model));
      const upgraded = await (await sdk.createEngine({ model: "teacher.safetensors" })).openVault("model");
      const refused = await failure(upgraded.verify("ann", again));
      await vault.enroll("cy", [twin]);
      return [refused, (await upgraded.verify("ann", again)).match];
    });
    assert.match(results[0], /^damaged-record: the vault's copy of model/);
    assert.ok(results[1]);
  });

  test("entries whose key has gone are not given a new one", async () => {
    const result = await page.evaluate(() =>
      failure(harmed("key", () => inStore("key", "lock", (store) => store.clear()))),
    );
    assert.match(result, /^invalid-vault: .*destroyVault/);
  });

  test("an export that is damaged, cut, foreign or clashing imports nothing", async () => {
    const results = await page.evaluate(async () => {
      const source = await harmed("source", () => undefined);
      const bytes = new Uint8Array(await (await source.export("correct horse")).arrayBuffer());
      const changed = (at) => bytes.with(at, bytes[at] ^ 0x40);
      let lastFrame = 44;
      for (let frame = 0; frame < 3; frame++)
        lastFrame += 4 + new DataView(bytes.buffer).getUint32(lastFrame, true);
      const vault = await engine.openVault("target");
      await vault.enroll("bob", [twin]);
      const files = [
        changed(6000),
        changed(4),
        changed(11),
        bytes.slice(0, -1),
        bytes.slice(0, lastFrame),
        one,
      ];
      return {
        bad: [...new Set(await Promise.all(files.map((file) => code(vault.import(file, "correct horse")))))],
        wrong: await code(vault.import(bytes, "wrong horse")),
        clash: await failure(vault.import(bytes, "correct horse")),
        untouched: [ids(await vault.list()), matches(await vault.identify(twin))],
        replaced: [
          await vault.import(bytes, "correct horse", { replace: true }),
          matches(await vault.identify(impostor)),
        ],
      };
    });
    assert.deepEqual([results.bad, results.wrong], [["invalid-export"], "wrong-key"]);
    assert.match(results.clash, /^duplicate-id: "bob" is already enrolled/);
    assert.deepEqual(
      [results.untouched, results.replaced],
      [
        [["bob"], ["bob"]],
        [2, ["bob"]],
      ],
    );
  });
});
