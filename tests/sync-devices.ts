// Devices that sync: vaults in one real page, each with storage of its own, and the real server.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { crowd, edited, vaultExport } from "./crowd.ts";
import { openWithEngine, site } from "./sdk-page.ts";
import { serve, TOKEN } from "./service.ts";
import { scratch } from "./support.ts";
import { startRelay } from "./sync-relay.ts";

export const PASSPHRASE = "a passphrase for every site";
const MARKS = 250;

/**
 * A page in which `device(name)` opens a vault of the current collection, and `sync(vault)` syncs it through the relay.
 * `enrol(vault, id, mark)` stores a template that carries that number, and `contents(vault)` gives each finger's.
 */
export async function startDevices(store = join(scratch(), "staff.rpg")) {
  const page = await openWithEngine();
  const server = await serve(store, { args: ["--allow-origin", new URL(page.url()).origin] });
  const relay = await startRelay(server.url);
  const template = Buffer.from(
    await page.evaluate(async () => (await engine.extract(impostor)).toJSON()),
    "base64",
  );
  const marked = Array.from({ length: MARKS }, (_, mark) => edited(template, (bytes) => (bytes[60] = mark)));

  await page.evaluate(
    ([marked, connection]) => {
      window.settings = connection;
      window.device = (name) => engine.openVault(`${name} of ${settings.collection}`);
      window.sync = (vault, more) => vault.sync({ ...settings, ...more });
      window.enrol = (vault, id, mark, more) =>
        vault.enroll(id, [sdk.Template.fromJSON(marked[mark])], {
          replace: true,
          allowDuplicate: true,
          ...more,
        });
      window.contents = async (vault) => {
        const marks = {};
        for (const { id, fingers } of await vault.list())
          for (const { name } of fingers)
            marks[`${id} ${name}`] = (await vault.templates(id, { finger: name }))[0].toBytes()[60];
        return marks;
      };
    },
    [
      marked.map((bytes) => bytes.toString("base64")),
      { url: relay.url, token: TOKEN, passphrase: PASSPHRASE },
    ],
  );

  let collections = 0;
  return {
    page,
    relay,
    server,
    store,
    marked,
    /** Starts a collection, with the devices `a`, `b` and `c`, none of which has synced yet. */
    async begin() {
      const collection = `test-${++collections}`;
      relay.behave();
      relay.traffic.length = 0;
      await page.evaluate(async (collection) => {
        settings.collection = collection;
        [window.a, window.b, window.c] = await Promise.all(["a", "b", "c"].map(device));
      }, collection);
      return collection;
    },
    /** Gives the device `a` this many people. */
    async fill(count) {
      const entries = crowd(template, count).map((each, index) => [`crowd-${index}`, [each]]);
      writeFileSync(join(site, "crowd.rpv"), vaultExport(entries, PASSPHRASE));
      await page.evaluate(async () => a.import(await file("crowd.rpv"), settings.passphrase));
    },
  };
}
