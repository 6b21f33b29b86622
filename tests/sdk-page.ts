// A site that serves the built package with the samples, and pages on it that are ready for `evaluate`.

import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { launch, serve } from "./chromium.ts";
import { pgm, ROOT, scratch } from "./support.ts";

export const site = scratch();
cpSync(join(ROOT, "wasm-sdk/dist"), join(site, "sdk"), { recursive: true });
cpSync(join(ROOT, "web-demo/public/samples"), site, { recursive: true });
cpSync(join(ROOT, "shared/models/teacher.safetensors"), join(site, "teacher.safetensors"));
writeFileSync(join(site, "index.html"), "<!doctype html><title>test</title>");
writeFileSync(
  join(site, "blank.pgm"),
  pgm(() => 1),
);

let browser, server;
const started = Promise.all([launch({ webgpu: true }), serve(site)]).then(
  (both) => ([browser, server] = both),
);
before(() => started);
after(() => Promise.all([browser.close(), server.close()]));

/** A browser profile with storage of its own. Its pages are tabs. */
export async function profile() {
  await started;
  return browser.newContext();
}

/**
 * A page with the package as `sdk`, and the helpers `file(name)`, `failure(promise)`, which gives "code: message",
 * and `code(promise)`.
 */
export async function open({ context, module = "./sdk/index.js", path = "" } = {}) {
  const page = await (context ?? (await profile())).newPage();
  // A passkey belongs to a host name, never to an address.
  await page.goto(server.url.replace("127.0.0.1", "localhost") + path);
  await page.evaluate(`(async () => {
    window.sdk = await import(${JSON.stringify(module)});
    window.file = async (name) => new File([await (await fetch(name)).blob()], name);
    window.failure = (promise) => promise.then(
      () => "no failure",
      (error) => (error instanceof sdk.RidgeprintError ? error.code + ": " + error.message : "foreign: " + error),
    );
    window.code = async (promise) => (await failure(promise)).split(":")[0];
    window.__name = (value) => value; // tsx wraps the named functions of tests in this
  })()`);
  return page;
}

/** Also an `engine`, and the samples as files: `one` and `again` of one finger, its `twin`, and a `impostor`. */
export async function openWithEngine({ context, path, ...options } = {}) {
  const page = await open({ context, path });
  await page.evaluate(async (options) => {
    window.engine = await sdk.createEngine({ backend: "cpu", ...options });
    const files = await Promise.all(["1_1", "1_2", "2_1", "3_1"].map((name) => file(`${name}.png`)));
    [window.one, window.again, window.twin, window.impostor] = files;
    window.ids = (results) => results.map(({ id }) => id);
    window.matches = (results) => ids(results.filter(({ match }) => match));
    /** Awaits one request on a store of a vault's database, behind the package's back. */
    window.inStore = (vault, store, request) =>
      new Promise((resolve, reject) => {
        indexedDB.open(`ridgeprint-vault:${vault}`).onsuccess = ({ target: { result: database } }) => {
          const transaction = database.transaction(store, "readwrite");
          const made = request(transaction.objectStore(store));
          transaction.oncomplete = () => resolve(made.result);
          transaction.onabort = () => reject(transaction.error);
          database.close();
        };
      });
    window.fillQuota = async () => {
      await engine.openVault("filler");
      for (let size = 1 << 20, key = 0; size >= 1; key++) {
        const filler = new Uint8Array(size).map(() => 256 * Math.random());
        await inStore("filler", "models", (store) => store.put(filler, key)).catch(() => (size /= 4));
      }
    };
  }, options);
  return page;
}

export async function limitQuota(page, quotaSize) {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(page.url()).origin, quotaSize });
}
