// `<ridgeprint-camera>` and the function beneath it, with video made from photos as Chromium's camera.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { serve } from "./chromium.ts";
import { ALLOWED, FRAME, hand, launchWithCamera, watchTracks } from "./fake-camera.ts";
import { DATA, example, needsData, pgm, ROOT, scratch } from "./support.ts";

const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'";

const site = scratch();
cpSync(join(ROOT, "wasm-sdk/dist"), join(site, "node_modules/ridgeprint/dist"), { recursive: true });
writeFileSync(join(site, "manual.html"), example("docs/capture.md", "html"));
writeFileSync(
  join(site, "index.html"),
  `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><body>`,
);

let browser, server;
before(async () => ([browser, server] = await Promise.all([launchWithCamera(), serve(site)])));
after(() => Promise.all([browser.close(), server.close()]));

async function tab(t, path, profile = ALLOWED) {
  const context = await browser.newContext(profile);
  context.setDefaultTimeout(90_000);
  const errors = [];
  context.on("weberror", (thrown) => errors.push(thrown.error().message));
  context.on("console", (line) => /Content.Security.Policy/.test(line.text()) && errors.push(line.text()));
  t.after(() => context.close().then(() => assert.deepEqual(errors, [])));
  const page = await context.newPage();
  await page.addInitScript(watchTracks);
  await page.goto(server.url + path);
  return page;
}

/** A page under a strict policy, with an `engine`. `add(attributes)` puts in a `camera`, whose `events` are kept. */
async function app(t, profile) {
  const page = await tab(t, "", profile);
  await page.evaluate(`Promise.all(["index", "capture"].map((name) => import("./node_modules/ridgeprint/dist/" + name + ".js")))
    .then((entries) => void Object.assign(window, ...entries, { __name: (value) => value }))`);
  await page.evaluate(async () => {
    window.engine = await createEngine();
    window.events = [];
    window.add = (attributes = {}) => {
      window.camera = Object.assign(document.createElement("ridgeprint-camera"), { engine });
      for (const [name, value] of Object.entries(attributes)) camera.setAttribute(name, value);
      for (const kind of ["capture", "error"]) camera.addEventListener(kind, (event) => events.push(event));
      document.body.replaceChildren(camera);
    };
    /** Makes the page's clock run this many times as fast. */
    window.hurry = (times) => {
      const now = performance.now.bind(performance);
      performance.now = () => times * now();
    };
  });
  return page;
}

const says = (page, text) => page.getByRole("status").filter({ hasText: text }).waitFor();
const isOn = (page) => page.evaluate(() => cameraIsOn());
const becomes = (page, on) => page.waitForFunction((on) => cameraIsOn() === on, on);

test("the manual's page enrols a hand by itself, then knows it from another", async (t) => {
  await browser.film({}, { photo: hand("C_1"), blur: 6 }, { photo: hand("C_1") });
  const page = await tab(t, "manual.html");
  await page.getByText("Enrolled.").waitFor();
  for (const [name, verdict] of [
    ["D_1", "No match"],
    ["C_2", "Same hand"],
  ]) {
    assert.equal(await isOn(page), false);
    await browser.film({ photo: hand(name) });
    await page.getByRole("button", { name: "Use the camera" }).press("Enter");
    await page.getByText(verdict).waitFor();
  }
});

test(
  "real hands, filmed, are enrolled and identified, and no frame is sent or stored",
  { ...needsData, timeout: 180_000 },
  async (t) => {
    const page = await app(t);
    const requests = [];
    page.context().on("request", (request) => requests.push(request.url().split("/").at(-1)));
    const capture = async (name) => {
      await browser.film({ photo: join(DATA, "photos/hands", `${name}.jpg`) });
      await page.evaluate(async () => void (window.last = await captureFromCamera(engine)));
      assert.equal(await isOn(page), false);
    };
    await capture("3_left_1");
    assert.deepEqual(await page.evaluate(() => [last.image.width, last.image.height]), Object.values(FRAME));
    assert.equal(
      await page.evaluate(async () => (await navigator.storage.estimate()).usage + localStorage.length),
      0,
    );
    await page.evaluate(async () =>
      (window.vault = await engine.openVault("staff")).enroll("three", [last.template]),
    );
    await capture("5_left_1");
    await page.evaluate(() => vault.enroll("five", [last.template]));
    for (const [name, expected] of Object.entries({
      "3_left_2": ["three"],
      "5_left_2": ["five"],
      "3_right_1": [],
    })) {
      await capture(name);
      const found = await page.evaluate(() => vault.identify(last.template));
      assert.deepEqual(
        found.filter(({ match }) => match).map(({ id }) => id),
        expected,
        name,
      );
    }
    assert.deepEqual(requests, ["finder.safetensors"]);
  },
);

test("it advises in the app's words and style, and is on only while it is wanted and seen", async (t) => {
  await browser.film({});
  const page = await app(t);
  await page.evaluate(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("ridgeprint-camera[state=live]::part(advice) { color: rgb(1, 2, 3) }");
    document.adoptedStyleSheets = [sheet];
    add({ manual: "" });
    camera.messages = { start: "Démarrer", "show-fingertips": "<b>Montrez vos doigts" };
  });
  await page.keyboard.press("Tab");
  assert.deepEqual(await page.evaluate(() => asked), []);
  await page.getByRole("button", { name: "Démarrer" }).and(page.locator(":focus")).press("Enter");
  await says(page, "<b>Montrez vos doigts");
  assert.equal(
    await page.getByRole("status").evaluate((advice) => getComputedStyle(advice).color),
    "rgb(1, 2, 3)",
  );
  assert.equal(await page.evaluate(() => asked[0].video.facingMode), "environment");

  await page.evaluate(() => (camera.hidden = true));
  await becomes(page, false);
  await page.evaluate(() => (camera.hidden = false));
  await becomes(page, true);
  await page.getByRole("button", { name: "Stop the camera" }).press("Enter");
  await becomes(page, false);
  await page.keyboard.press("Enter");
  await becomes(page, true);
  await page.evaluate(() => camera.remove());
  await becomes(page, false);
  assert.deepEqual(await page.evaluate(() => events), []);
});

test("a camera that is allowed only after the capture was called off is released", async (t) => {
  const page = await app(t);
  const code = await page.evaluate(async () => {
    const controller = new AbortController();
    const capture = captureFromCamera(engine, { signal: controller.signal });
    controller.abort();
    return capture.catch((error) => error instanceof RidgeprintError && error.code);
  });
  assert.equal(code, "aborted");
  await page.waitForFunction(() => tracks.length === 1 && !cameraIsOn());
});

test("a phone's torch is lit and its lens held close, and autofocus is tried when blur lasts", async (t) => {
  await browser.film({ photo: hand("C_1"), blur: 6 });
  const page = await app(t);
  await page.evaluate(() => {
    window.applied = [];
    Object.assign(MediaStreamTrack.prototype, {
      getSettings: () => ({ facingMode: "environment" }),
      getCapabilities: () => ({
        torch: true,
        focusMode: ["manual", "continuous"],
        focusDistance: { min: 0.12, max: 5 },
      }),
      applyConstraints: async ({ advanced }) => void applied.push(Object.assign({}, ...advanced)),
    });
    hurry(10);
    add();
  });
  await says(page, "Hold still");
  await page.locator("[part~=fingertip]").first().waitFor();
  await page.waitForFunction(() => applied.length >= 2);
  assert.deepEqual(await page.evaluate(() => applied.slice(0, 2)), [
    { torch: true, focusMode: "manual", focusDistance: 0.12 },
    { torch: true, focusMode: "continuous" },
  ]);
});

test("each failure of the camera is explained, and a photo is the way out", async (t) => {
  await browser.film({ photo: hand("C_1"), blur: 6 });
  const page = await app(t, { permissions: [] });
  const fails = async (code, words, arrange) => {
    await page.evaluate(arrange);
    await says(page, words);
    assert.deepEqual(await page.evaluate(() => events.splice(0).map(({ detail }) => detail.code)), [code]);
    assert.equal(await isOn(page), false);
  };
  await fails("camera-refused", "not allowed", () => add());
  await page.context().grantPermissions(ALLOWED.permissions);
  await fails("no-camera", "No camera", () => add({ "device-id": "absent" }));
  await page.evaluate(() => add());
  await says(page, "Hold still");
  await fails("no-camera", "No camera", () => tracks.at(-1).stop());
  await fails("camera-too-coarse", "cannot see the ridges", () => (hurry(100), camera.start()));
  await fails("camera-in-use", "any other app", () => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotReadableError"));
    camera.start();
  });
  await fails("camera-unavailable", "HTTPS", () => {
    Object.defineProperty(navigator, "mediaDevices", { value: undefined });
    camera.start();
  });

  const pick = async (file) => {
    const button = page.getByRole("button", { name: "Take or choose a photo" });
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button.click()]);
    assert.equal(await chooser.element().getAttribute("capture"), "environment");
    await chooser.setFiles(file);
  };
  await pick({ name: "notes.jpg", mimeType: "", buffer: Buffer.from("words") });
  await says(page, "cannot be read as a photo");
  await pick({ name: "wall.pgm", mimeType: "", buffer: pgm((x) => x / 320) });
  await says(page, "That photo cannot be used. Show the pads");
  await pick(hand("C_1"));
  await says(page, "Captured");
  const last = () => [
    events.at(-1).detail instanceof Template,
    events.at(-1).detail.fingers,
    events.at(-1).image.name,
  ];
  assert.deepEqual(await page.evaluate(last), [true, 4, "hand_C_1.webp"]);
});
