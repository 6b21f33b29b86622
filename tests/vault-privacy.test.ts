// Keys, what storage and the network reveal, and the slowing of repeated failures.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { openWithEngine, profile } from "./sdk-page.ts";

test("after loading there is no request, and storage shows no id, template or image", async () => {
  const page = await openWithEngine();
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const found = await page.evaluate(async () => {
    let asked = 0;
    navigator.storage.persist = async () => ++asked > 0;
    const vault = await engine.openVault("staff");
    await vault.enroll("ann@example.org", [one, again]);
    await vault.verify("ann@example.org", impostor);
    await vault.identify(impostor);
    const exported = await vault.export("correct horse");

    const text = (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    const keys = [];
    const flatten = (value) => {
      if (value instanceof CryptoKey) keys.push([value.algorithm.name, value.extractable]);
      if (value instanceof Uint8Array) return text(value);
      return value instanceof Object ? Object.values(value).map(flatten).join() : String(value);
    };
    const { result: database } = await new Promise(
      (resolve) => (indexedDB.open("ridgeprint-vault:staff").onsuccess = ({ target }) => resolve(target)),
    );
    let stored = "";
    for (const name of database.objectStoreNames)
      for (const method of ["getAll", "getAllKeys"])
        stored += flatten(await inStore("staff", name, (store) => store[method]()));

    const template = (await engine.extract(one)).toBytes();
    const secrets = [
      "ann@",
      text(template.subarray(60, 76)),
      text(template.subarray(572, 588)),
      "\x89PNG\r\n",
    ];
    const exportText = text(new Uint8Array(await exported.arrayBuffer()));
    return {
      size: stored.length,
      leaks: secrets.filter((secret) => stored.includes(secret) || exportText.includes(secret)),
      keys,
      elsewhere: [
        (await indexedDB.databases()).length - 1,
        localStorage.length + sessionStorage.length + document.cookie.length,
        (await caches.keys()).length,
        (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length,
      ],
      persistence: [asked, await vault.persistent],
    };
  });
  assert.deepEqual(requests, []);
  assert.ok(found.size > 2 * 4096);
  assert.deepEqual(found.leaks, []);
  assert.deepEqual(found.keys, [
    ["AES-GCM", false],
    ["HMAC", false],
  ]);
  assert.deepEqual(found.elsewhere, [0, 0, 0, 0]);
  assert.deepEqual(found.persistence, [1, true]);
});

test("a passphrase opens its vault, a wrong key loses nothing, and a forgotten one can be erased", async () => {
  const page = await openWithEngine();
  const results = await page.evaluate(async () => {
    await (await engine.openVault("staff", { passphrase: "caf\u00e9 au lait" })).enroll("ann", [one]);
    await engine.openVault("plain");
    const wrong = [
      await failure(engine.openVault("staff", { passphrase: "tea" })),
      await failure(engine.openVault("staff")),
      await failure(engine.openVault("plain", { passphrase: "caf\u00e9 au lait" })),
    ];
    const vault = await engine.openVault("staff", { passphrase: "cafe\u0301 au lait" });
    const { match } = await vault.verify("ann", again);
    const lock = Object.keys(await inStore("staff", "lock", (store) => store.get("lock")));
    await engine.destroyVault("staff");
    return { wrong, match, lock, afterwards: await (await engine.openVault("staff")).list() };
  });
  assert.match(results.wrong[0], /^wrong-key: that is not this vault's passphrase/);
  assert.match(results.wrong[1], /^wrong-key: this vault has a passphrase/);
  assert.match(results.wrong[2], /^wrong-key: this vault has a key that the browser keeps/);
  assert.ok(results.match);
  assert.deepEqual(results.lock, ["kind", "salt", "iterations", "proof"]);
  assert.deepEqual(results.afterwards, []);
});

describe("a passkey", () => {
  async function withAuthenticator(hasPrf) {
    const page = await openWithEngine();
    const session = await page.context().newCDPSession(page);
    await session.send("WebAuthn.enable");
    const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true, hasPrf };
    const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", {
      options: { protocol: "ctap2", ctap2Version: "ctap2_1", transport: "internal", ...abilities },
    });
    return {
      page,
      tell: (command, more) => session.send(`WebAuthn.${command}`, { authenticatorId, ...more }),
    };
  }

  test("opens its vault, and nothing does without it", async () => {
    const { page, tell } = await withAuthenticator(true);
    const reopen = () =>
      page.evaluate(() =>
        engine.openVault("staff", { passkey: true }).then(
          async (vault) => (await vault.verify("ann", again)).match,
          ({ code }) => code,
        ),
      );
    await page.evaluate(async () =>
      (await engine.openVault("staff", { passkey: true })).enroll("ann", [one]),
    );
    assert.equal(await page.evaluate(() => code(engine.openVault("staff"))), "wrong-key");
    assert.equal(await reopen(), true);
    await tell("clearCredentials");
    assert.equal(await reopen(), "passkey-failed");
  });

  test("without PRF is refused, and creates no vault", async () => {
    const { page } = await withAuthenticator(false);
    assert.match(
      await page.evaluate(() => failure(engine.openVault("staff", { passkey: true }))),
      /^passkey-failed: .*PRF/,
    );
    assert.equal(await page.evaluate(() => code(engine.openVault("staff"))), "no failure");
  });
});

describe("repeated failures", () => {
  /** A tab whose clock stands still, with Ann enrolled. */
  async function tab(context) {
    const page = await openWithEngine({ context });
    await page.evaluate(async () => {
      window.now = 1e12;
      Date.now = () => now;
      window.vault = await engine.openVault("staff");
      await vault.enroll("ann", [one]).catch(() => undefined);
      window.attempt = (call) =>
        call.then(
          (result) => (result[0] ?? result).match,
          (error) => error.retryAfterMs,
        );
      window.tries = (count, call) => Promise.all(Array.from({ length: count }, () => attempt(call())));
    });
    return page;
  }

  test("are counted across overlapping calls, tabs and reloads, and hold up only their id", async () => {
    const context = await profile();
    const tabs = [await tab(context), await tab(context)];
    const results = await Promise.all(
      tabs.map((page) => page.evaluate(() => tries(6, () => vault.verify("ann", twin)))),
    );
    assert.deepEqual(results.flat().sort(), [...Array(7).fill(5000), ...Array(5).fill(false)]);
    await Promise.all(tabs.map((page) => page.close()));

    const later = await (
      await tab(context)
    ).evaluate(async () => {
      await vault.enroll("bob", [impostor]);
      const seen = [await attempt(vault.verify("ann", again)), await attempt(vault.verify("bob", impostor))];
      now += 5000;
      seen.push(await attempt(vault.verify("ann", twin)), await attempt(vault.verify("ann", again)));
      now += 10_000;
      seen.push(
        await attempt(vault.verify("ann", again)),
        ...(await tries(2, () => vault.verify("ann", twin))),
      );
      return seen;
    });
    assert.deepEqual(later, [5000, true, false, 10_000, true, false, false]);
  });

  test("in identify slow the device for seconds, and never the person whom they resemble", async () => {
    const results = await (
      await tab()
    ).evaluate(async () => {
      const waits = [];
      while (waits.length < 7) {
        const wait = await attempt(vault.identify(twin));
        if (wait) now += waits[waits.push(wait) - 1];
      }
      const verified = await attempt(vault.verify("ann", again));
      return { waits, verified, identified: await attempt(vault.identify(again)) };
    });
    const waits = [1000, 2000, 4000, 8000, 8000, 8000, 8000];
    assert.deepEqual(results, { waits, verified: true, identified: true });
  });

  test("of one finger are cleared by a match of another", async () => {
    const results = await (
      await tab()
    ).evaluate(async () => {
      await vault.enroll("ann", [impostor], { finger: "left" });
      const seen = [];
      for (const clockIn of [
        () => vault.verify("ann", impostor),
        () => vault.identify(impostor),
        () => vault.verify("ann", again),
      ])
        seen.push(...(await tries(4, () => vault.verify("ann", twin))), await attempt(clockIn()));
      return seen;
    });
    assert.deepEqual(results, Array(3).fill([false, false, false, false, true]).flat());
  });

  test("in verify cannot go on through identify, and those in identify make it stricter", async () => {
    const results = await (
      await tab()
    ).evaluate(async () => {
      await vault.enroll("bob", [impostor]);
      const [ann, other, bob] = await Promise.all(
        [again, twin, impostor].map((print) => engine.extract(print)),
      );
      const barely = { threshold: (await vault.verify("ann", ann)).score - 5 };
      const lucky = [await attempt(vault.identify(ann, barely))];
      // An insider's successes clear the device's count, but not what was tried against Ann.
      for (let round = 0; round < 10; round++) {
        await vault.identify(ann, { threshold: 1e6 });
        await vault.identify(bob);
      }
      lucky.push(await attempt(vault.identify(ann, barely)));

      await tries(5, () => vault.verify("ann", other));
      const unthrottled = await engine.openVault("staff", { throttle: false });
      return {
        lucky,
        waits: [await attempt(vault.verify("ann", ann)), await attempt(vault.identify(ann))],
        shown: ids(await vault.identify(bob)),
        unthrottled: await attempt(unthrottled.verify("ann", ann)),
      };
    });
    assert.deepEqual(results, {
      lucky: [true, false],
      waits: [5000, 5000],
      shown: ["bob"],
      unthrottled: true,
    });
  });
});
