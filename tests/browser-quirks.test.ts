// Behaviour that is reported of Safari, Firefox and password managers, played by stand-ins in Chromium.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { openWithEngine } from "./sdk-page.ts";

describe("a password manager's passkey", () => {
  /** It answers with plain objects, and with whatever `window.secret` holds. */
  async function withManager() {
    const page = await openWithEngine();
    await page.evaluate(() => {
      window.bytes = Array.from({ length: 32 }, (_, index) => 7 * index);
      navigator.credentials.create = navigator.credentials.get = async () => ({
        rawId: [1, 2, 3],
        getClientExtensionResults: () => ({ prf: { enabled: true, results: { first: window.secret } } }),
      });
      window.openWith = (secret) => {
        window.secret = secret;
        return engine.openVault("staff", { passkey: true });
      };
    });
    return page;
  }

  test("gives one key, whether its secret is a plain array, a view or a buffer", async () => {
    const page = await withManager();
    const verdicts = await page.evaluate(async () => {
      await (await openWith(bytes)).enroll("ann", [one]);
      const forms = [bytes, Uint8Array.from([9, ...bytes]).subarray(1), Uint8Array.from(bytes).buffer];
      const verdicts = [];
      for (const form of forms) verdicts.push((await (await openWith(form)).verify("ann", again)).match);
      return [...verdicts, await code(openWith(bytes.toReversed()))];
    });
    assert.deepEqual(verdicts, [true, true, true, "wrong-key"]);
  });

  test("that answers with nonsense makes no vault, and calls none damaged", async () => {
    const page = await withManager();
    const { creating, opening, kept } = await page.evaluate(async () => {
      const nonsense = ["c2VjcmV0", {}, null, [], [1, 2], Array(32), Array(32).fill(256), new ArrayBuffer(0)];
      const attempts = async () => {
        const codes = new Set();
        for (const secret of nonsense) codes.add(await code(openWith(secret)));
        return [...codes];
      };
      const creating = await attempts();
      await (await openWith(bytes)).enroll("ann", [one]);
      return { creating, opening: await attempts(), kept: ids(await (await openWith(bytes)).list()) };
    });
    assert.deepEqual([creating, opening, kept], [["passkey-failed"], ["passkey-failed"], ["ann"]]);
  });
});

describe("a vault", () => {
  /** `during(owner, name, standIn, call)` gives the failure of a call made while a method is replaced. */
  async function withStandIns() {
    const page = await openWithEngine();
    await page.evaluate(() => {
      window.during = async (owner, name, standIn, call) => {
        const real = Object.getOwnPropertyDescriptor(owner, name);
        Object.defineProperty(
          owner,
          name,
          real.get ? { get: standIn(real.get) } : { value: standIn(real.value) },
        );
        return failure(call()).finally(() => Object.defineProperty(owner, name, real));
      };
      window.throwing = (name) => () => () => {
        throw new DOMException("the stand-in refuses", name);
      };
      window.keysAsNull = (real) =>
        function () {
          return real.call(this)?.keys?.cipher ? null : real.call(this);
        };
    });
    return page;
  }

  test("whose key cannot be stored, or read back, is not made, and a passphrase works instead", async () => {
    const page = await withStandIns();
    const { refusals, match } = await page.evaluate(async () => {
      const create = () => engine.openVault("staff");
      const refusals = [
        await during(IDBObjectStore.prototype, "add", throwing("DataCloneError"), create),
        await during(IDBRequest.prototype, "result", keysAsNull, create),
      ];
      const vault = await engine.openVault("staff", { passphrase: "correct horse" });
      await vault.enroll("ann", [one]);
      return { refusals, match: (await vault.verify("ann", again)).match };
    });
    for (const refusal of refusals)
      assert.match(refusal, /^storage-unavailable: .*cannot store a key.*passphrase/);
    assert.ok(match);
  });

  test("is not called damaged, and loses nothing, when the browser fails to use it", async () => {
    const page = await withStandIns();
    const { failures, kept } = await page.evaluate(async () => {
      const secret = { passphrase: "correct horse" };
      await engine.openVault("secret", secret);
      const vault = await engine.openVault("staff");
      await vault.enroll("ann", [one]);
      const [open, unknown] = [() => engine.openVault("staff"), throwing("UnknownError")];
      const failures = [
        await during(IDBRequest.prototype, "result", keysAsNull, open),
        await during(IDBObjectStore.prototype, "get", unknown, open),
        await during(SubtleCrypto.prototype, "deriveBits", unknown, () => engine.openVault("secret", secret)),
      ];
      for (const call of [open, () => vault.verify("ann", again), () => vault.removeDamaged()])
        failures.push(await during(SubtleCrypto.prototype, "decrypt", unknown, call));
      return { failures, kept: matches(await (await open()).identify(again)) };
    });
    for (const failure of failures)
      assert.match(failure, /^storage-failed: (?!.*(destroy|damage)).*try again/);
    assert.deepEqual(kept, ["ann"]);
  });

  test("whose key's record is really damaged says so", async () => {
    const page = await openWithEngine();
    const codes = await page.evaluate(async () => {
      await engine.openVault("staff");
      const lock = await inStore("staff", "lock", (store) => store.get("lock"));
      const codes = new Set();
      for (const harm of [
        { keys: 7 },
        { kind: "other" },
        { proof: lock.proof.toReversed() },
        { proof: null },
      ]) {
        await inStore("staff", "lock", (store) => store.put({ ...lock, ...harm }, "lock"));
        codes.add(await code(engine.openVault("staff")));
      }
      return [...codes];
    });
    assert.deepEqual(codes, ["invalid-vault"]);
  });
});

describe("a named gallery", () => {
  const inWorker = (page, script) => page.workers()[0].evaluate(script);

  test("that is locked, in Safari's words, is in use until it is let go", async () => {
    const page = await openWithEngine();
    await inWorker(page, () => {
      const real = FileSystemFileHandle.prototype.createSyncAccessHandle;
      FileSystemFileHandle.prototype.createSyncAccessHandle = function () {
        return real.call(this).catch(() => Promise.reject(new DOMException("", "InvalidStateError")));
      };
    });
    const results = await page.evaluate(async () => {
      const first = await engine.openGallery("visitors");
      const refused = await failure(engine.openGallery("visitors"));
      await first.close();
      return [refused, await code(engine.openGallery("visitors"))];
    });
    assert.match(results[0], /^gallery-in-use: .*close it there first/);
    assert.equal(results[1], "no failure");
  });

  test("is unavailable in Safari's private window, where one in memory works", async () => {
    const page = await openWithEngine();
    await inWorker(page, () => {
      navigator.storage.getDirectory = () => Promise.reject(new DOMException("", "UnknownError"));
    });
    const results = await page.evaluate(async () => {
      const gallery = await engine.openGallery();
      await gallery.add("ann", one);
      return [await failure(engine.openGallery("visitors")), matches(await gallery.search(again))];
    });
    assert.match(results[0], /^storage-unavailable: .*private window.*with no name/);
    assert.deepEqual(results[1], ["ann"]);
  });

  test("is not called damaged, whichever of its reads fails", async () => {
    const page = await openWithEngine();
    await page.evaluate(async () => {
      const gallery = await (
        await sdk.createEngine({ model: "teacher.safetensors" })
      ).openGallery("visitors");
      await gallery.add("ann", one);
      await gallery.close();
    });
    await inWorker(page, () => {
      const real = FileSystemSyncAccessHandle.prototype.read;
      FileSystemSyncAccessHandle.prototype.read = function (...args) {
        if (self.goodReads-- <= 0) throw new DOMException("the disk failed", "UnknownError");
        return real.apply(this, args);
      };
    });
    const outcomes = [];
    while (outcomes.at(-1) !== "ann") {
      await inWorker(page, `self.goodReads = ${outcomes.length}`);
      const outcome = await page.evaluate(async () => {
        let gallery, damage;
        try {
          gallery = await engine.openGallery("visitors", { onDamage: ({ code }) => (damage = code) });
          const found = matches(await gallery.search(again));
          return damage ?? found.join();
        } catch ({ code }) {
          return code;
        } finally {
          await gallery?.close();
        }
      });
      assert.match(outcome, /^(storage-failed|ann)$/, `after ${outcomes.length} good reads`);
      outcomes.push(outcome);
    }
    assert.ok(outcomes.length > 3);
  });
});

test("an app can put off Firefox's prompt for persistence, and nothing waits for its answer", async () => {
  const page = await openWithEngine();
  const seen = await page.evaluate(async () => {
    const prompts = [];
    navigator.storage.persist = () => new Promise((answer) => prompts.push(answer));
    const vault = await engine.openVault("staff", { persist: false });
    await engine.openGallery("visitors", { persist: false });
    const seen = { quietly: [prompts.length, await vault.persistent] };
    const asked = sdk.requestPersistence();
    prompts[0](true);
    await (await engine.openVault("other")).enroll("ann", [one]);
    await engine.openGallery("others");
    return { ...seen, granted: await asked, prompts: prompts.length };
  });
  assert.deepEqual(seen, { quietly: [0, false], granted: true, prompts: 3 });
});
