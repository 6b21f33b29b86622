// Vaults in a real browser keep in step through the real server.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { before, beforeEach, describe, test } from "node:test";
import { needsPostgres, startPostgres } from "./postgres.ts";
import { limitQuota, openWithEngine } from "./sdk-page.ts";
import { scratch } from "./support.ts";
import { startDevices } from "./sync-devices.ts";
import { flipped, framed, framesIn } from "./sync-relay.ts";

/** Each gives a store, and ways to see all that it holds of sync, to back that up and to restore it. */
const BACKENDS = {
  "a file": () => {
    const store = join(scratch(), "staff.rpg");
    const folder = `${store}.sync`;
    const files = () =>
      readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
    return {
      store,
      held: () => Buffer.concat(files().map(({ parentPath, name }) => readFileSync(join(parentPath, name)))),
      backUp: () => cpSync(folder, `${folder}.old`, { recursive: true }),
      restore() {
        rmSync(folder, { recursive: true });
        cpSync(`${folder}.old`, folder, { recursive: true });
      },
    };
  },
  async PostgreSQL() {
    const { url, sql } = (await startPostgres())();
    const each = (statement) => sql(["commits", "records"].map(statement).join(";"));
    return {
      store: url,
      held: () =>
        Buffer.from(
          each((it) => `SELECT encode(sealed, 'hex') FROM ridgeprint_sync_${it}`).replaceAll("\n", ""),
          "hex",
        ),
      backUp: () => each((it) => `CREATE TABLE old_${it} AS TABLE ridgeprint_sync_${it}`),
      restore: () =>
        each((it) => `TRUNCATE ridgeprint_sync_${it}; INSERT INTO ridgeprint_sync_${it} TABLE old_${it}`),
    };
  },
};

for (const [name, start] of Object.entries(BACKENDS)) {
  describe(`with the server on ${name}`, name === "a file" ? {} : needsPostgres, () => {
    let backend, devices, page, relay;
    before(async () => {
      backend = await start();
      ({ page, relay } = devices = await startDevices(backend.store));
    });
    beforeEach(() => devices.begin());

    test("people and removals reach another site, while the server sees no secret and keeps nobody removed", async () => {
      const first = await page.evaluate(async () => {
        await a.enroll("ann@example.org", [one], { finger: "right-index" });
        await enrol(a, "bob@example.org", 1);
        return [await sync(a), await sync(b), matches(await b.identify(again)), await sync(b)];
      });
      assert.deepEqual(first, [
        { sent: 2, received: 0, conflicts: [] },
        { sent: 0, received: 2, conflicts: [] },
        ["ann@example.org"],
        { sent: 0, received: 0, conflicts: [] },
      ]);
      const seen = Buffer.concat([
        backend.held(),
        ...relay.traffic.flatMap(({ path, sent }) => [Buffer.from(path), sent]),
      ]);
      for (const secret of [
        "@example",
        "right-index",
        "passphrase",
        "RPT\0\x01",
        devices.marked[1].subarray(600, 616),
      ])
        assert.ok(!seen.includes(secret), String(secret));

      const records = framesIn(relay.traffic.find(({ method }) => method === "POST").got);
      const kept = () => records.filter((record) => backend.held().includes(record)).length;
      assert.equal(kept(), 2);
      const left = await page.evaluate(async () => {
        await b.remove("ann@example.org");
        await sync(b);
        await Promise.all([sync(a), sync(c)]);
        return [await contents(a), await contents(c), matches(await a.identify(again))];
      });
      assert.deepEqual(left, [{ "bob@example.org default": 1 }, { "bob@example.org default": 1 }, []]);
      assert.equal(kept(), 1);
    });

    test("a server that is restored from a backup is noticed, and a new collection loses nothing", async () => {
      await page.evaluate(async () => {
        await Promise.all([enrol(a, "ann", 1), enrol(a, "bob", 2)]);
        for (const vault of [a, b]) await sync(vault);
      });
      backend.backUp();
      await page.evaluate(() => a.remove("ann").then(() => sync(a)));
      backend.restore();
      const results = await page.evaluate(async () => {
        const shorter = await code(sync(a));
        // The stale device cannot know, and makes the old history as long as the true one, and then longer.
        const later = [];
        for (const mark of [3, 4]) {
          await enrol(b, "ann", mark).then(() => sync(b));
          a.close();
          window.a = await device("a");
          later.push(await code(sync(a)));
        }
        const kept = await contents(a);
        await enrol(b, "cy", 5);
        for (const vault of [b, a, b]) await sync(vault, { collection: "afresh" });
        return { codes: [shorter, ...later], kept, afresh: [await contents(a), await contents(b)] };
      });
      assert.deepEqual(results, {
        codes: Array(3).fill("sync-tampered"),
        kept: { "bob default": 2 },
        afresh: Array(2).fill({ "bob default": 2, "cy default": 5 }),
      });
    });

    test("devices that start a collection and write at the same moment lose nothing", async () => {
      const held = await page.evaluate(async () => {
        const all = [a, b, c];
        for (const round of [0, 1, 2])
          await Promise.all(
            all.map((vault, at) => enrol(vault, `${round}-${at}`, at).then(() => sync(vault))),
          );
        await Promise.all([...all, ...all].map((vault) => sync(vault)));
        return Promise.all(all.map(async (vault) => (await vault.list()).length));
      });
      assert.deepEqual(held, [9, 9, 9]);
    });

    test("a first sync that is cut again and again goes on from where it was", async () => {
      await devices.fill(1100);
      let requests = 0;
      relay.meddle = async ({ method }, forward) => {
        const reply = await forward();
        return method === "GET" || ++requests % 2
          ? reply
          : reply.body.length
            ? { ...reply, cutAt: 5000 }
            : undefined;
      };
      const results = await page.evaluate(async () => {
        const codes = [];
        for (const vault of [a, b])
          do codes.push(await code(sync(vault)));
          while (codes.at(-1) === "server-unavailable");
        return {
          codes,
          same: JSON.stringify(await a.list()) === JSON.stringify(await b.list()),
          held: (await b.list()).length,
        };
      });
      assert.deepEqual([results.same, results.held], [true, 1100]);
      assert.ok(
        results.codes.filter((code) => code === "server-unavailable").length >= 6,
        results.codes.join(),
      );
      // Five batches each way, the header and the model, and a download again for each that was cut.
      assert.ok(requests <= 17, `${requests} requests`);
    });
  });
}

describe("between devices", () => {
  let devices, page, relay;
  before(async () => ({ page, relay } = devices = await startDevices()));
  beforeEach(() => devices.begin());

  test("one change costs under 10 kB for each touch, however much else there is", async (t) => {
    await devices.fill(300);
    await page.evaluate(async () => {
      for (let finger = 0; finger < 9; finger++) await enrol(a, "ann", finger, { finger: String(finger) });
      for (const vault of [a, b]) await sync(vault);
      await enrol(a, "ann", 9, { finger: "the tenth" });
    });
    for (const device of ["a", "b"]) {
      relay.traffic.length = 0;
      await page.evaluate((device) => sync(window[device]), device);
      const bytes = relay.traffic.reduce((sum, { bytes }) => sum + bytes(), 0);
      assert.ok(bytes > 4096 && bytes < 10_000, `${bytes} bytes`);
      t.diagnostic(`${bytes} bytes, with the headers and the preflights`);
    }
  });

  for (const order of [
    ["a", "b", "a"],
    ["b", "a", "b"],
  ]) {
    test(`a removal wins over unknowing edits, and the later enrolment over the earlier, as ${order.join()} sync`, async () => {
      const results = await page.evaluate(async (order) => {
        for (const id of ["ann", "bob", "cy"]) await enrol(a, id, 1);
        await enrol(a, "cy", 2, { finger: "left" });
        for (const vault of [a, b]) await sync(vault);
        await a.remove("ann");
        await a.remove("cy", { finger: "left" });
        await enrol(b, "ann", 3, { finger: "left" });
        await enrol(b, "bob", 4);
        await enrol(b, "cy", 5, { finger: "right" });
        await new Promise((resolve) => setTimeout(resolve, 5));
        await enrol(a, "bob", 6);
        const conflicts = [];
        for (const name of order) conflicts.push(...(await sync(window[name])).conflicts);
        return { conflicts, held: [await contents(a), await contents(b)] };
      }, order);
      assert.deepEqual(results.held, Array(2).fill({ "bob default": 6, "cy default": 1, "cy right": 5 }));
      const unsent = [
        { id: "ann", finger: "left", outcome: "removed" },
        { id: "bob", finger: "default", outcome: "replaced" },
      ];
      assert.deepEqual(results.conflicts, order[0] === "a" ? unsent : []);
    });
  }

  test("an old export brings nobody back, and enrolling again on purpose does, whatever the clock says", async () => {
    const results = await page.evaluate(async () => {
      await Promise.all([enrol(a, "ann", 1), enrol(a, "bob", 2)]);
      const old = await a.export(settings.passphrase);
      await a.remove("ann");
      await b.import(old, settings.passphrase);
      for (const vault of [b, a, b]) await sync(vault);
      const stale = [await contents(a), await contents(b)];
      const now = Date.now;
      Date.now = () => 1000;
      await Promise.all([enrol(b, "ann", 3), enrol(b, "bob", 4)]).finally(() => (Date.now = now));
      for (const vault of [b, a]) await sync(vault);
      const again = await contents(a);
      await a.import(old, settings.passphrase, { replace: true });
      for (const vault of [a, b]) await sync(vault);
      return { stale, again, restored: await contents(b) };
    });
    assert.deepEqual(results, {
      stale: Array(2).fill({ "bob default": 2 }),
      again: { "ann default": 3, "bob default": 4 },
      restored: { "ann default": 1, "bob default": 2 },
    });
  });

  test("a wrong passphrase, token or address changes nothing, on a new device or a known one", async () => {
    await page.evaluate(async () => {
      await enrol(a, "ann", 1).then(() => sync(a));
      await Promise.all([enrol(a, "bob", 2), enrol(b, "cy", 3)]);
    });
    relay.traffic.length = 0;
    const results = await page.evaluate(async () => {
      const mistakes = [
        { passphrase: "another passphrase" },
        { token: "another token" },
        { url: `${settings.url}/elsewhere` },
        { url: "localhost:8080" },
        { passphrase: undefined },
        { name: "staff" },
        { collection: "../staff" },
        { collection: "new", passphrase: "short" },
        { signal: AbortSignal.abort() },
      ];
      const codes = [[], []];
      for (const mistake of mistakes)
        for (const [at, vault] of [a, b].entries()) codes[at].push(await code(sync(vault, mistake)));
      return {
        codes,
        held: await contents(b),
        kept: await inStore(`b of ${settings.collection}`, "commits", (it) => it.count()),
      };
    });
    const expected = [
      "wrong-key",
      "unauthorized",
      "not-found",
      ...Array(5).fill("invalid-argument"),
      "aborted",
    ];
    assert.deepEqual(results, { codes: [expected, expected], held: { "cy default": 3 }, kept: 0 });
    assert.deepEqual(
      relay.traffic.filter(({ method }) => method === "PUT"),
      [],
    );
  });

  test("each way of altering, swapping or withholding is noticed, and an honest reply then mends it", async () => {
    await page.evaluate(async () => {
      await Promise.all([enrol(a, "ann", 1), enrol(a, "bob", 2), enrol(a, "cy", 3)]);
      for (const vault of [a, b]) await sync(vault);
      await a.remove("cy");
      await Promise.all([enrol(a, "ann", 4), enrol(a, "bob", 5)]).then(() => sync(a));
    });
    const old = framesIn(relay.traffic.find(({ method }) => method === "POST").got);
    const meddlings = [
      ["GET", ([tag, first, ...rest]) => [tag, flipped(first, 20), ...rest]],
      ["GET", ([tag, first, second]) => [tag, second, first]],
      ["GET", ([tag, , second]) => [tag, second]],
      ["POST", (records) => records.map((record) => flipped(record, 300))],
      ["POST", (records) => records.toReversed()],
      ["POST", (records) => old.slice(0, records.length)],
      ["POST", (records) => records.map(() => Buffer.alloc(0))],
    ];
    for (const [target, change] of meddlings) {
      relay.meddle = async ({ method }, forward) => {
        const reply = await forward();
        return method === target ? { ...reply, body: framed(change(framesIn(reply.body))) } : reply;
      };
      const { outcome, ann, bob } = await page.evaluate(async () => {
        const outcome = await code(sync(b));
        const { "ann default": ann, "bob default": bob } = await contents(b);
        return { outcome, ann, bob };
      });
      assert.deepEqual([outcome, ann, bob], ["sync-tampered", 1, 2], String(change));
    }
    relay.behave();
    assert.deepEqual(await page.evaluate(() => sync(b).then(() => contents(b))), {
      "ann default": 4,
      "bob default": 5,
    });
  });

  test("a sign-in page is no tampering, a rate limit is waited out, and a stalled sync holds up nobody", async () => {
    const instead = (reply) => async (_request, forward) => {
      relay.behave();
      const real = await forward();
      return { ...real, ...reply, headers: { ...real.headers, ...reply.headers } };
    };
    relay.meddle = instead({ body: Buffer.from("<p>Sign in"), headers: { "content-type": "text/html" } });
    assert.equal(await page.evaluate(() => code(sync(a))), "server-unavailable");
    relay.meddle = instead({ status: 429 });
    assert.equal(await page.evaluate(() => code(sync(a))), "no failure");

    const stalled = new Promise((resolve) => (relay.meddle = () => new Promise(resolve)));
    await page.evaluate(() => {
      window.stopper = new AbortController();
      window.syncing = code(sync(a, { signal: stopper.signal }));
    });
    const drop = await stalled;
    const results = await page.evaluate(async () => {
      await a.enroll("ann", [one]);
      const { match } = await a.verify("ann", again);
      stopper.abort();
      return [match, await syncing];
    });
    drop();
    assert.deepEqual(results, [true, "aborted"]);
  });

  test("an entry that was damaged here comes back, and is not removed elsewhere", async () => {
    const results = await page.evaluate(async () => {
      await enrol(a, "ann", 1).then(() => sync(a));
      const name = `a of ${settings.collection}`;
      const [slot] = await inStore(name, "entries", (store) => store.getAllKeys());
      await inStore(name, "entries", (store) => store.put(null, slot));
      await inStore(name, "commits", (store) => store.put(null, [settings.collection, 1]));
      const removed = await a.removeDamaged();
      const reopened = await device("a");
      return [removed, await sync(reopened), await contents(reopened)];
    });
    assert.deepEqual(results, [1, { sent: 0, received: 1, conflicts: [] }, { "ann default": 1 }]);
  });

  test("a device with another model gets the one that it needs, and a finger that moves does so everywhere", async () => {
    const results = await page.evaluate(async () => {
      await a.enroll("ann", [one]).then(() => sync(a));
      const upgraded = await sdk.createEngine({ model: "teacher.safetensors" });
      const [second, third] = await Promise.all(["second", "third"].map((name) => upgraded.openVault(name)));
      await Promise.all([sync(second), sync(third)]);
      const due = ids(await third.due());
      const { match } = await second.verify("ann", again);
      for (const vault of [second, third, a]) await sync(vault);
      const seen = [due, match, await third.due(), (await a.verify("ann", again)).match];
      upgraded.dispose();
      return seen;
    });
    assert.deepEqual(results, [["ann"], true, [], true]);
  });

  test("with a full quota, a removal that could not be passed on is refused", async () => {
    const full = await openWithEngine();
    await limitQuota(full, 8 << 20);
    const results = await full.evaluate(
      async (settings) => {
        const vault = await engine.openVault("staff");
        await vault.enroll("ann", [one]).then(() => vault.sync(settings));
        await fillQuota();
        return [await code(vault.remove("ann")), ids(await vault.list())];
      },
      await page.evaluate(() => settings),
    );
    assert.deepEqual(results, ["storage-full", ["ann"]]);
  });
});
