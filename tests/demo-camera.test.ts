// The demo with a camera, on a screen the size of a phone's.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { visit } from "./demo-visitor.ts";
import { ALLOWED, hand, launchWithCamera, watchTracks } from "./fake-camera.ts";

const PHONE = {
  profile: { ...ALLOWED, viewport: { width: 375, height: 667 }, hasTouch: true },
  prepare: ({ page }) => page.addInitScript(watchTracks),
};

let browser;
before(async () => (browser = await launchWithCamera()));
after(() => browser.close());

/** Shows a hand to the camera of one card, and waits for the camera to close by itself. */
async function show(visitor, name, within) {
  await browser.film({ photo: hand(name) });
  await visitor.press("Use the camera", { within });
  await visitor.lists("dialog", []);
  assert.equal(await visitor.run(() => cameraIsOn()), false);
}

test("the demo opens on Try your own hand, which enrols a hand with the camera and verifies it", async (t) => {
  const visitor = await visit(t, browser, "", PHONE);
  await visitor.lists("h1", ["Try your own hand"]);
  await browser.film({});
  await visitor.press("Use the camera", { count: 2 });
  await visitor.page.getByText("Show the pads of four fingers").waitFor();
  await visitor.press("Close");
  await visitor.page.waitForFunction(() => !cameraIsOn());
  await visitor.verdict("Waiting for a hand");

  await show(visitor, "C_1", "[data-step=enrol]");
  await visitor.verdict("Enrolled");
  await show(visitor, "D_1", "[data-step=verify]");
  await visitor.verdict("No match");
  await show(visitor, "C_2", "[data-step=verify]");
  await visitor.verdict("Same hand");
  assert.deepEqual(await visitor.run(() => indexedDB.databases()), []);
});

test("every place that takes a print offers the camera, and a vault keeps a hand through a reload", async (t) => {
  const visitor = await visit(t, browser, "enrol", PHONE);
  const without = () =>
    [...document.querySelectorAll(".zone")].filter(
      (zone) => !zone.closest(".receiver").querySelector(".camera").onclick,
    ).length;
  assert.equal(await visitor.run(without), 0);
  await show(visitor, "C_1", ".enrolment");
  await visitor.sees("Touch 1: quality");
  await visitor.type("Name", "Ada", "Enter");
  await visitor.sees("Ada is enrolled");
  await visitor.reload();
  await visitor.sees("Ada", ".people");
  await show(visitor, "C_2", ".verification");
  await visitor.verdict("This is Ada");

  await visitor.go("Search");
  await show(visitor, "C_1", ".gallery");
  await visitor.lists(".own small", ["Photo 2"]);
  await show(visitor, "C_2", ".probe");
  await visitor.verdict("Found: Photo 2");
  await visitor.go("How it works");
  await visitor.lists(".stages canvas", ["", "", "", ""]);
});
