// The three browser engines, behind the calls that their drivers have in common.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { launch } from "./chromium.ts";
import { launchFirefox } from "./firefox.ts";
import { launchWebKit } from "./webkit.ts";

const PATIENCE_MS = 90_000;

/** Each starts a browser whose `newContext` is a profile with storage of its own. */
export const BROWSERS = {
  Chromium: launch,
  async Firefox() {
    const browser = await launchFirefox();
    return Object.assign(browser, { newContext: () => browser.createBrowserContext() });
  },
  WebKit: launchWebKit,
};

/** Runs a function in a page, with arguments and a result that are JSON. */
export function inPage(page, script, ...args) {
  // tsx wraps the named functions of tests in `__name`.
  return page.evaluate(`((__name) => (${script})(...${JSON.stringify(args)}))((value) => value)`);
}

/** Repeats a check until it stops throwing, and gives its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof assert.AssertionError) || Date.now() > deadline) throw error;
    }
    await setTimeout(40);
  }
}
