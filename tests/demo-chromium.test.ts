// What only Chromium's driver can do to the demo: use the clipboard, drag from the disk, download, be a phone.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch } from "./chromium.ts";
import { fileAt, print, visit } from "./demo-visitor.ts";
import { DATA, json, needsData, sample, scratch } from "./support.ts";

let browser;
before(async () => (browser = await launch({ webgpu: true })));
after(() => browser.close());

test(
  "real prints, pasted from the clipboard and dropped, get the right answer with no request",
  needsData,
  async (t) => {
    const visitor = await visit(t, browser, "compare", { profile: { permissions: ["clipboard-write"] } });
    const requests = [];
    visitor.page.context().on("request", (request) => requests.push(request.url()));
    const real = (name) => fileAt(join(DATA, "eval/fvc2002_db1_b", `${name}.png`));
    await visitor.choose("First print: choose a file", real("101_1"));
    await visitor.run(
      (bytes) => {
        const png = new Blob([new Uint8Array(bytes)], { type: "image/png" });
        return navigator.clipboard.write([new ClipboardItem({ [png.type]: png })]);
      },
      [...real("101_2").bytes],
    );
    await visitor.page.keyboard.press("ControlOrMeta+V");
    await visitor.verdict("Same finger");
    await visitor.drop(".slot:nth-of-type(2)", real("102_1"));
    await visitor.verdict("No match");
    // The browser itself looks for a new service worker, at a time of its choosing.
    assert.deepEqual(
      requests.filter((url) => !url.endsWith("/offline.js")),
      [],
    );
  },
);

test("a folder that is dropped on the gallery adds every print under it", async (t) => {
  const folder = scratch();
  mkdirSync(join(folder, "inner"));
  copyFileSync(sample("1_1"), join(folder, "inner/mine.png"));
  writeFileSync(join(folder, ".DS_Store"), "hidden");
  // A folder is listed a hundred entries at a time.
  for (let index = 0; index < 120; index++) writeFileSync(join(folder, `${index}.txt`), "words");
  const visitor = await visit(t, browser, "search");
  const heading = visitor.page.getByRole("heading", { name: "The gallery", exact: true });
  await heading.scrollIntoViewIfNeeded();
  const { x, y } = await heading.boundingBox();
  const session = await visitor.page.context().newCDPSession(visitor.page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: x + 5, y: y + 5, data });
  await visitor.lists(".own small", ["mine.png"]);
  await visitor.sees("120 files could not be added.");
});

test("How it works saves a template under its print's name, and times WebGPU without a reload", async (t) => {
  const visitor = await visit(t, browser, "how");
  await visitor.paste(print("1_2", "left thumb.png"));
  await visitor.sees("left thumb.png");
  const [download] = await Promise.all([
    visitor.page.waitForEvent("download"),
    visitor.press("Save the template"),
  ]);
  assert.equal(download.suggestedFilename(), "left thumb.rpt");
  assert.equal(json("compare", await download.path(), sample("1_1")).match, true);
  await visitor.press("Time WebGPU");
  await visitor.sees(/^Runs on WebGPU.*Extraction [\d.]+ ms/, ".timings > *");
  await visitor.lists(".slot h2", ["left thumb.png"]);
});

test("on a small phone the keyboard reaches every page, none is too wide, and every target is 44 pixels", async (t) => {
  const errors = [];
  const visitor = await visit(t, browser, "compare", {
    profile: { viewport: { width: 320, height: 640 }, hasTouch: true },
    prepare: ({ page }) => page.on("pageerror", (error) => errors.push(error.message)),
  });
  const { page } = visitor;
  const enter = async (name) => {
    for (let presses = 0; presses < 40; presses++) {
      await page.keyboard.press("Tab");
      if ((await page.evaluate(() => document.activeElement.textContent)) === name)
        return page.keyboard.press("Enter");
    }
    assert.fail(`the Tab key does not reach ${name}`);
  };
  const smallTargets = () =>
    shown("a, button, input, select")
      .map((each) => each.closest("label") ?? each)
      .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
      .map((each) => each.outerHTML);
  const fillings = {
    "Enrol and verify": ["Finger A", "Touch 1: quality"],
    "How it works": ["A good touch", "Save the template"],
    Compare: ["Same finger", "Join the matching regions"],
    Search: ["A stranger", "minutiae"],
  };
  for (const [name, [button, sign]] of Object.entries(fillings)) {
    await enter(name);
    await page.locator("h1:focus").waitFor();
    assert.equal(await page.title(), `${name} · Ridgeprint`);
    await enter(button);
    await visitor.sees(sign);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, name);
    assert.deepEqual(await visitor.run(smallTargets), [], name);
  }
  assert.deepEqual(errors, []);
});
