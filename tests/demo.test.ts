import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { launch, serve } from "./chromium.ts";
import { DATA, needsData, pgm, ROOT, sample } from "./support.ts";

let browser, server;
before(async () => ([browser, server] = await Promise.all([launch(), serve(join(ROOT, "web-demo/dist"))])));
after(() => Promise.all([browser.close(), server.close()]));

async function open() {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.getByText("in this tab").waitFor();
  return page;
}

async function drop(page, side, path) {
  const dataTransfer = await page.evaluateHandle(
    ([bytes, name]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [[...readFileSync(path)], basename(path)],
  );
  await page.locator(".zone").nth(side).dispatchEvent("drop", { dataTransfer });
}

async function verdict(page) {
  return page.locator('#verdict:not([data-state="waiting"]) h2').textContent();
}

test("each sample button gives its verdict and shows both aligned prints", async () => {
  const expected = {
    "Same finger": "Same finger",
    "Different fingers": "No match",
    "Look-alike fingers": "No match",
  };
  for (const [name, headline] of Object.entries(expected)) {
    const page = await open();
    await page.getByRole("button", { name }).click();
    assert.equal(await verdict(page), headline);
    assert.equal(await page.getByRole("img", { name: /turned upright, with [1-9]\d minutiae/ }).count(), 2);
  }
});

test("two dropped real prints get the right answer, with no request to anywhere", needsData, async () => {
  const page = await open();
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const print = (name) => join(DATA, "eval/fvc2002_db1_b", `${name}.png`);
  await drop(page, 0, print("101_1"));
  await drop(page, 1, print("101_2"));
  assert.equal(await verdict(page), "Same finger");
  await drop(page, 1, print("102_1"));
  assert.equal(await verdict(page), "No match");
  assert.deepEqual(requests, []);
});

test("a blank image takes the verdict away, and its name stays text", async () => {
  const page = await open();
  await drop(page, 0, sample("1_1"));
  await drop(page, 1, sample("1_2"));
  assert.equal(await verdict(page), "Same finger");
  const name = "<b>blank.pgm";
  await page
    .getByLabel("Second print: choose a file")
    .setInputFiles({ name, mimeType: "", buffer: pgm(() => 1) });
  await page.getByText(`${name}: the image is blank`).waitFor();
  assert.equal(await verdict(page), "No verdict");
  assert.equal(await page.locator("#figures").textContent(), "");
  assert.equal(await page.locator("b").count(), 0);
});
