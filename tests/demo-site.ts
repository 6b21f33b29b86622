// A visitor to the built demo.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before } from "node:test";
import { launch, serve } from "./chromium.ts";
import { ROOT } from "./support.ts";

export const SITE = join(ROOT, "web-demo/dist");

let browser, server;
before(async () => ([browser, server] = await Promise.all([launch(), serve(SITE)])));
after(() => Promise.all([browser.close(), server.close()]));

/** A page in a new profile, which fails the test on any uncaught error or breach of the site's policy. */
export async function visit(t, hash, { url = server.url, ...options } = {}) {
  const context = await browser.newContext({ serviceWorkers: "block", ...options });
  const errors = [];
  context.on("weberror", (thrown) => errors.push(thrown.error().message));
  context.on("console", (line) => /Content.Security.Policy/.test(line.text()) && errors.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await page.goto(`${url}#${hash}`);
  await page.getByText(/^Running on/).waitFor();
  return page;
}

export const shown = (page, selector) => page.locator(selector).filter({ visible: true });
export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const go = (page, name) => page.getByRole("link", { name }).click();

/** Waits for the verdict in view to have this headline. */
export function verdict(page, name) {
  return shown(page, ".verdict").getByRole("heading", { name, exact: true }).waitFor();
}

/** Drops a file on an element, or pastes it there. */
export function give(target, path, how = "drop") {
  return target.evaluate(
    (element, [bytes, name, how]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([bytes], name));
      const init = { bubbles: true, dataTransfer: transfer, clipboardData: transfer };
      element.dispatchEvent(how === "drop" ? new DragEvent(how, init) : new ClipboardEvent(how, init));
    },
    [new Uint8Array(readFileSync(path)), basename(path), how],
  );
}
