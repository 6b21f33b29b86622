// A visitor to the built demo, in any browser. Clicks and keys are real; files arrive through made events.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { after, before, describe } from "node:test";
import { BROWSERS, eventually, inPage } from "./browsers.ts";
import { startHost } from "./demo-host.ts";
import { pgm, sample } from "./support.ts";

export const fileAt = (path, name = basename(path)) => ({ name, bytes: readFileSync(path) });
export const print = (name, fileName) => fileAt(sample(name), fileName);
export const blank = (name) => ({ name, bytes: pgm(() => 1, 64) });

/** Defines tests once for each browser. `visit(t, hash)` gives a visitor with a new profile and a new host. */
export function inEachBrowser(define) {
  for (const [name, start] of Object.entries(BROWSERS)) {
    describe(name, () => {
      let browser;
      before(async () => (browser = await start()));
      after(() => browser?.close());
      define((t, hash, options) => visit(t, browser, hash, options));
    });
  }
}

/** The test fails on any uncaught error, or breach of the site's policy, once the page has started. */
export async function visit(t, browser, hash, { offline, profile, prepare } = {}) {
  const [host, context] = await Promise.all([startHost({ offline }), browser.newContext(profile)]);
  const tabs = [];
  t.after(async () => {
    try {
      for (const tab of tabs) await tab.checkForErrors();
    } finally {
      host.close();
      await context.close();
    }
  });
  const newTab = async (hash) => {
    const tab = new Visitor(await context.newPage(), host, newTab);
    await prepare?.(tab);
    await tab.page.goto(`${host.url}#${hash}`);
    await tab.arrive();
    tabs.push(tab);
    return tab;
  };
  return newTab(hash);
}

class Visitor {
  #presses = 0;

  constructor(page, host, newTab) {
    Object.assign(this, { page, host, newTab });
  }

  run(script, ...args) {
    return inPage(this.page, script, ...args);
  }

  async arrive(sign = /Running on/) {
    await this.run(installHelpers);
    await this.sees(sign);
  }

  async checkForErrors() {
    assert.deepEqual(await this.run(() => window.errors), []);
  }

  async reload(sign) {
    await this.checkForErrors();
    await this.page.reload();
    await this.arrive(sign);
  }

  /** The text of each element in view that matches. */
  texts(selector) {
    return this.run(
      (selector) => shown(selector).map((each) => each.innerText.replaceAll(/\s+/g, " ").trim()),
      selector,
    );
  }

  async sees(expected, selector = "body") {
    await eventually(async () => {
      const text = (await this.texts(selector)).join(" ");
      assert.ok(expected.test?.(text) ?? text.includes(expected), `no ${expected} in: ${text}`);
    });
  }

  /** Waits for the elements in view to have exactly these texts. */
  lists(selector, expected) {
    return eventually(async () => assert.deepEqual(await this.texts(selector), expected));
  }

  verdict(headline) {
    return this.lists(".verdict h2", [headline]);
  }

  /** Clicks a control by its name. A click that misses, because the page moved, is cancelled and made again. */
  async press(name, { within = "body", count = 1 } = {}) {
    await this.page.bringToFront();
    await eventually(async () => {
      const box = await this.run((...args) => aimAt(...args), name, within);
      assert.ok(box, `there is no control named ${name}`);
      // A browser would take two presses on one spot for a double click.
      const x = Math.round(box.x + box.width / 2) + (this.#presses++ % 2 ? 6 : -6);
      await this.page.mouse.click(x, Math.round(box.y + box.height / 2), { count, clickCount: count });
      assert.ok(await this.run(() => window.wasHit), `${name} cannot be clicked`);
    });
  }

  async go(name) {
    await this.press(name, { within: "nav" });
    await this.lists("nav [aria-current]", [name]);
  }

  /** Types over a field's text. */
  async type(name, text, key) {
    await this.page.bringToFront();
    await this.run((name) => (control(name).focus(), control(name).select()), name);
    if (/^[ -~]*$/.test(text)) await this.page.keyboard.type(text);
    else await this.run((text) => document.execCommand("insertText", false, text), text);
    if (key) await this.page.keyboard.press(key);
  }

  value(name) {
    return this.run((name) => control(name).value, name);
  }

  /** Picks files, which leaves the focus on the picker. */
  choose(name, ...files) {
    return this.#give(files, name, (transfer, name) => {
      const picker = Object.assign(control(name), { files: transfer.files });
      picker.focus();
      picker.dispatchEvent(new Event("change", { bubbles: true }));
    });
  }

  drop(selector, ...files) {
    return this.#give(files, selector, (dataTransfer, selector) => {
      const event = Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer });
      shown(selector)[0].dispatchEvent(event);
    });
  }

  paste(...files) {
    return this.#give(files, null, (clipboardData) => {
      const event = Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData });
      document.activeElement.dispatchEvent(event);
    });
  }

  /** A file with `copies` is given that many times. */
  async #give(files, target, deliver) {
    const encoded = files.map(({ bytes, ...rest }) => ({ ...rest, base64: bytes.toString("base64") }));
    await this.run(`(files, target) => (${deliver})(transferOf(files), target)`, encoded, target);
  }
}

function installHelpers() {
  window.errors = [];
  for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(kind, (event) =>
      errors.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`),
    );
  document.documentElement.style.scrollBehavior = "auto";

  window.shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const nameOf = (each) =>
    (
      each.ariaLabel ??
      (each.labels?.[0]?.firstChild.textContent.trim() || each.labels?.[0]?.textContent) ??
      each.textContent
    ).trim();
  window.control = (name, within = "body") =>
    shown(`:is(${within}) :is(a, button, input, select)`).find((each) => nameOf(each) === name);

  let aimedAt;
  window.aimAt = (name, within) => {
    [aimedAt, window.wasHit] = [control(name, within), false];
    aimedAt?.scrollIntoView({ block: "center" });
    return aimedAt?.getBoundingClientRect().toJSON();
  };
  const intercept = (event) => {
    if (!aimedAt) return;
    window.wasHit = aimedAt.contains(event.target);
    if (window.wasHit) return void (aimedAt = undefined);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", intercept, { capture: true });

  window.transferOf = (files) => {
    const transfer = new DataTransfer();
    for (const { name, base64, copies = 1 } of files) {
      const blob = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
      for (let copy = 0; copy < copies; copy++) transfer.items.add(new File([blob], name));
    }
    return transfer;
  };
}
