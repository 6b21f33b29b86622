import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { serve } from "./chromium.ts";
import { give, go, press, sees, shown, SITE, verdict, visit } from "./demo-site.ts";
import { DATA, json, needsData, pgm, sample, scratch } from "./support.ts";

const blank = (name) => ({ name, mimeType: "", buffer: pgm(() => 1) });
const zone = (page, index = 0) => shown(page, ".zone").nth(index);

describe("Compare", () => {
  test("each sample gives its verdict, and only a match has its regions joined", async (t) => {
    const page = await visit(t, "compare");
    const links = page.getByRole("img", { name: /^[1-9]\d+ matching regions/ });
    for (const button of ["Different fingers", "Look-alike fingers"]) {
      await press(page, "Same finger");
      await verdict(page, "Same finger");
      await sees(page, "Fewer than 1 in 100,000 pairs");
      const painted = (canvas) =>
        canvas
          .getContext("2d")
          .getImageData(canvas.width / 2, 0, 1, canvas.height)
          .data.some(Boolean);
      assert.ok(await links.evaluate(painted), "no line crosses between the prints");
      await press(page, button);
      await verdict(page, "No match");
      assert.equal(await links.count(), 0);
      assert.equal(await page.getByRole("img", { name: /turned upright, with [1-9]\d minutiae/ }).count(), 2);
    }
  });

  test("real prints, pasted and dropped, get the right answer with no request", needsData, async (t) => {
    const page = await visit(t, "compare");
    const requests = [];
    page.context().on("request", (request) => requests.push(request.url()));
    const print = (name) => join(DATA, "eval/fvc2002_db1_b", `${name}.png`);
    await give(page.locator("body"), print("101_1"), "paste");
    await give(page.locator("body"), print("101_2"), "paste");
    await verdict(page, "Same finger");
    await give(zone(page, 1), print("102_1"));
    await verdict(page, "No match");
    assert.deepEqual(requests, []);
  });

  test("a blank image takes the verdict away, and its name stays text", async (t) => {
    const page = await visit(t, "compare");
    await press(page, "Same finger");
    await verdict(page, "Same finger");
    await page.getByLabel("Second print: choose a file").setInputFiles(blank("<b>blank.pgm"));
    await sees(page, "<b>blank.pgm: the image is blank");
    await verdict(page, "No verdict");
    assert.equal(await page.locator("b").or(shown(page, ".figures, .links")).count(), 0);
  });
});

describe("Enrol and verify", () => {
  const enrolment = (page) => page.locator(".enrolment");
  const touch = (page, name) => press(page.locator(".verification"), name);

  async function addTouches(page, ...fingers) {
    for (const [index, finger] of fingers.entries()) {
      await press(enrolment(page), finger);
      await page.getByRole("button", { name: `Discard touch ${index + 1}` }).waitFor();
    }
  }

  async function enrol(page, name, ...fingers) {
    await addTouches(page, ...fingers);
    await page.getByLabel("Name").fill(name);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: `Remove ${name}` }).waitFor();
  }

  test("a finger is verified and identified after a reload, until it is removed", async (t) => {
    const page = await visit(t, "enrol");
    await enrol(page, "<b>Ada", "Finger A", "Finger A", "Finger A");
    await enrol(page, "Ben", "Finger B");
    await page.reload();
    await sees(page, "3 touches");
    await touch(page, "Finger B");
    await verdict(page, "This is Ben");
    await page.getByLabel("Claims to be").selectOption("<b>Ada");
    await verdict(page, "No match for <b>Ada");
    await touch(page, "Finger A");
    await verdict(page, "This is <b>Ada");
    assert.equal(await page.locator("b").count(), 0);
    await press(page, "Remove <b>Ada");
    await verdict(page, "Waiting for a touch");
    await touch(page, "Finger A");
    await verdict(page, "No one enrolled matches");
  });

  test("a poor touch gets guidance, and touches of two fingers are not enrolled", async (t) => {
    const page = await visit(t, "enrol");
    await press(page, "Poor touch");
    await sees(page, /^Touch 1 is weak: .+; /);
    await press(page, "Discard touch 1");
    await addTouches(page, "Finger A", "Finger A", "Finger B");
    await page.getByLabel("Name").fill("Ada");
    await press(page, "Enrol");
    await sees(page, "Not enrolled");
    assert.equal(await page.locator(".touches canvas").count(), 2);
    await press(page, "Enrol");
    await sees(page, "Ada is enrolled, from 2 touches");
    await page.getByLabel("Name").fill("Ada");
    await page.getByRole("button", { name: "Replace enrolment" }).waitFor();
  });

  test("one button erases the vault, and the prints on every page", async (t) => {
    const page = await visit(t, "compare");
    await give(zone(page), sample("3_1"));
    await sees(page, /Quality\s\d+/);
    await go(page, "Enrol and verify");
    await enrol(page, "Ada", "Finger A");
    const databases = () => page.evaluate(async () => (await indexedDB.databases()).length);
    assert.equal(await databases(), 1);
    await press(page, "Erase everything");
    await sees(page, "Everything is erased");
    assert.equal(await databases(), 0);
    await go(page, "Compare");
    await sees(page, "First print");
    await go(page, "How it works");
    await sees(page, "Synthetic finger 1, touch 1");
    await go(page, "Enrol and verify");
    await page.reload();
    await sees(page, "No one is enrolled");
  });
});

test("Search finds each sample's finger, and an impostor only while that print is added", async (t) => {
  const page = await visit(t, "search");
  for (const finger of [154, 167, 128, 182]) {
    await press(page, "Someone in the gallery");
    await verdict(page, `Found: Synthetic finger ${finger}`);
  }
  await sees(page, "100 prints searched");
  await give(zone(page), sample("1_2"));
  await verdict(page, "No match in the gallery");

  const own = { name: "mine.png", mimeType: "", buffer: readFileSync(sample("1_1")) };
  await page.getByLabel("Add your own prints").setInputFiles([blank("blank.pgm"), own]);
  await verdict(page, "Found: mine.png");
  await sees(page, "blank.pgm: the image is blank");

  await go(page, "Enrol and verify");
  await press(page, "Erase everything");
  await go(page, "Search");
  await give(zone(page), sample("1_2"));
  await verdict(page, "No match in the gallery");
});

test("How it works follows the print given on another page, and saves its template", async (t) => {
  const page = await visit(t, "compare");
  await give(zone(page), sample("1_2"));
  await sees(page, /Quality\s\d+/);
  await go(page, "Enrol and verify");
  await sees(page, "No one is enrolled");
  await go(page, "How it works");
  await sees(page, "1_2.png");
  await sees(page, "352 × 416 pixels");
  await page
    .locator(".timings", { hasText: /Runs onthe CPU.*Extraction[\d.]+\sms.*Comparison(under )?[\d.]+\sms/ })
    .waitFor();
  assert.equal(await shown(page, ".stages canvas").count(), 4);
  const [download] = await Promise.all([page.waitForEvent("download"), go(page, "Save the template")]);
  assert.equal(json("compare", await download.path(), sample("1_1")).match, true);
});

test("the keyboard alone gets a verdict, and no page is wider than a small phone", async (t) => {
  const page = await visit(t, "compare", { viewport: { width: 320, height: 640 } });
  const tabTo = async (name) => {
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      if ((await page.evaluate(() => document.activeElement.textContent)) === name) return;
    }
    assert.fail(`the Tab key does not reach ${name}`);
  };
  await tabTo("Same finger");
  await page.keyboard.press("Enter");
  await verdict(page, "Same finger");
  for (const name of ["Enrol and verify", "How it works", "Compare", "Search"]) {
    await tabTo(name);
    await page.keyboard.press("Enter");
    await page.locator("h1:focus").waitFor();
    assert.equal(await page.title(), `${name} · Ridgeprint`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, name);
  }
});

test("the site works offline after one visit, and a new build takes the old one's place", async (t) => {
  const host = scratch();
  const site = join(host, "demo");
  cpSync(SITE, site, { recursive: true, filter: (path) => !path.endsWith("webgpu.wasm") });
  const edit = (name, from, to) =>
    writeFileSync(join(site, name), readFileSync(join(site, name), "utf8").replace(from, to));
  // The server is really stopped, since emulating offline does not reach a service worker.
  let server = await serve(host);
  t.after(() => server.close());
  const page = await visit(t, "compare", { url: `${server.url}demo/`, serviceWorkers: "allow" });
  await sees(page, "Ready to work offline");
  await server.close();
  await page.reload();
  await press(page, "Same finger");
  await verdict(page, "Same finger");

  const [old] = await page.evaluate(() => caches.keys());
  edit("index.html", "Are these the same finger?", "A newer build");
  edit("offline.js", old.split(" ").at(-1), "newer");
  server = await serve(host, { port: Number(new URL(server.url).port) });
  await page.reload();
  await sees(page, "A newer build");
  await page.evaluate(async (old) => {
    await (await navigator.serviceWorker.ready).update();
    for (let tries = 0; tries < 300 && (await caches.has(old)); tries++)
      await new Promise((resume) => setTimeout(resume, 100));
  }, old);
  assert.deepEqual(await page.evaluate(() => caches.keys()), [old.replace(/\w+$/, "newer")]);
  await server.close();
  await page.reload();
  await sees(page, "A newer build");
});
