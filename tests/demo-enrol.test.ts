// The demo's Enrol and verify page, in each browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./browsers.ts";
import { blank, inEachBrowser, print } from "./demo-visitor.ts";

const NOTE = ".enrolment .note";
const people = (visitor, names) => visitor.lists(".people strong", names);
const touch = (visitor, name) => visitor.press(name, { within: ".verification" });

async function addTouches(visitor, ...fingers) {
  for (const [index, finger] of fingers.entries()) {
    await visitor.press(finger, { within: ".enrolment" });
    await visitor.sees(`Touch ${index + 1}: quality`, ".touches");
  }
}

async function enrol(visitor, name, ...fingers) {
  await addTouches(visitor, ...fingers);
  await visitor.type("Name", name, "Enter");
  await visitor.sees(`${name} is enrolled`, NOTE);
  await visitor.sees(name, ".people");
}

async function remove(visitor, name) {
  await visitor.press(`Remove ${name}`);
  await visitor.press("Yes, remove");
}

function claim(visitor, name) {
  return visitor.run((value) => {
    Object.assign(control("Claims to be"), { value }).dispatchEvent(new Event("change"));
  }, name);
}

inEachBrowser((visit) => {
  test("a finger is verified after a reload, and each touch is tried against one name only", async (t) => {
    const visitor = await visit(t, "enrol");
    await enrol(visitor, "<b>Ada", "Finger A", "Finger A", "Finger A");
    await enrol(visitor, "Ben", "Finger B");
    await visitor.reload();
    await visitor.sees("3 touches");
    await touch(visitor, "Finger B");
    await visitor.verdict("This is Ben");
    // Six tries of Ben's touch would lock Ada out.
    for (let round = 0; round < 6; round++) {
      for (const name of ["Ben", "<b>Ada"]) await claim(visitor, name);
      await visitor.verdict("Waiting for a touch");
    }
    await touch(visitor, "Finger B");
    await visitor.verdict("No match for <b>Ada");
    await touch(visitor, "Finger A");
    await visitor.verdict("This is <b>Ada");
    assert.deepEqual(await visitor.texts("b"), []);
  });

  test("a name that is taken is refused in any spelling, until it is replaced on purpose", async (t) => {
    const visitor = await visit(t, "enrol");
    await enrol(visitor, "Zoë Ann", "Finger A");
    await addTouches(visitor, "Finger B");
    for (const name of ["Zoë Ann", " Zoe\u0308  Ann", "zoë\u00a0A\u200bnn"]) {
      await visitor.type("Name", name);
      await visitor.lists(".replace", []);
      await visitor.page.keyboard.press("Enter");
      await visitor.sees("Zoë Ann is already enrolled. Give another name, or replace them.", NOTE);
    }
    await touch(visitor, "Finger A");
    await visitor.verdict("This is Zoë Ann");

    await visitor.press("Replace Zoë Ann");
    await visitor.verdict("Waiting for a touch");
    await touch(visitor, "Finger B");
    await visitor.verdict("This is Zoë Ann");
    await enrol(visitor, "bea", "Finger A");
    await people(visitor, ["bea", "Zoë Ann"]);
  });

  test("a double click asks once and removes one person, and what was said of them goes", async (t) => {
    const visitor = await visit(t, "enrol");
    await enrol(visitor, "Ben", "Finger B");
    await enrol(visitor, "Ada", "Finger A");
    await touch(visitor, "Finger A");
    await visitor.verdict("This is Ada");
    await visitor.press("Remove Ada", { count: 2 });
    await visitor.lists("dialog h2", ["Remove Ada?"]);
    await visitor.page.keyboard.press("Escape");
    await visitor.lists("dialog", []);
    await touch(visitor, "Finger B");
    await visitor.verdict("No match for Ada");

    await visitor.press("Remove Ada");
    await visitor.press("Yes, remove", { count: 2 });
    await people(visitor, ["Ben"]);
    await visitor.verdict("Waiting for a touch");
    await visitor.sees(/^Give up to three touches/, NOTE);
    await visitor.lists("dialog", []);
    await touch(visitor, "Finger A");
    await visitor.verdict("No one enrolled matches");
  });

  test("an odd touch is marked where it is, and a double click does not enrol the rest", async (t) => {
    const visitor = await visit(t, "enrol");
    await visitor.press("Poor touch");
    await visitor.sees(/^Touch 1 is weak: .+; /, NOTE);
    await visitor.press("Discard touch 1");
    await visitor.sees("Give up to three touches", NOTE);
    await addTouches(visitor, "Finger B", "Finger A", "Finger A");
    await visitor.type("Name", "Ada");
    await visitor.press("Enrol", { count: 2 });
    await visitor.sees("Not enrolled: touch 1 does not look like the same finger", NOTE);
    await visitor.lists(".touches .marked small", ["Touch 1: refused"]);
    await visitor.press("Discard touch 1", { count: 2 });
    await visitor.sees("Add 1 more", NOTE);
    await people(visitor, []);
    await visitor.press("Enrol", { count: 2 });
    await people(visitor, ["Ada"]);
    await visitor.lists(NOTE, ["Ada is enrolled, from 2 touches."]);
  });

  test("pasted touches go to the step that is marked, and a typed resolution reads them again", async (t) => {
    const visitor = await visit(t, "enrol");
    await visitor.paste(print("1_1"), blank("blank.pgm"), print("1_2"), print("3_1"));
    await visitor.sees(/Touch 2 cannot be used. blank.pgm: the image is blank.* 3_1.png was left out/, NOTE);
    await visitor.type("Name", "Ada", "Enter");
    await visitor.sees("Not enrolled. Touch 2 cannot be used", NOTE);
    await visitor.press("Discard touch 2");
    await visitor.type("Touches: resolution in dpi", "520", "Enter");
    await visitor.sees(/^Touch 1: quality \d+ · 520 dpi Touch 2: quality \d+ · 520 dpi$/, ".touches small");
    await people(visitor, []);
    await visitor.press("Enrol");
    await visitor.lists(".verification .paste-mark", ["A paste goes here"]);
    assert.equal(await visitor.value("Touches: resolution in dpi"), "");
    await visitor.paste(print("1_2"));
    await visitor.verdict("This is Ada");
  });

  test("another tab follows an enrolment, a removal, and the erasing of everything", async (t) => {
    const first = await visit(t, "compare");
    await first.paste(print("3_1"));
    await first.sees(/Quality \d+/);
    await first.go("Enrol and verify");
    await first.sees("No one is enrolled");
    const second = await first.newTab("enrol");
    await enrol(second, "Ada", "Finger A");
    await enrol(second, "Ben", "Finger B");
    await people(first, ["Ada", "Ben"]);
    await touch(first, "Finger A");
    await first.verdict("This is Ada");
    await remove(second, "Ada");
    await people(first, ["Ben"]);
    await first.verdict("Waiting for a touch");

    await addTouches(first, "Finger A");
    await second.press("Erase everything");
    await second.press("Cancel");
    await touch(first, "Finger B");
    await first.verdict("This is Ben");
    await second.press("Erase everything");
    await second.press("Yes, erase");
    for (const tab of [second, first]) {
      await tab.sees("Everything is erased");
      await tab.lists(".people li, canvas", []);
    }
    assert.deepEqual(await first.run(() => indexedDB.databases()), []);
    await first.go("Compare");
    await first.lists(".slot h2", ["First print", "Second print"]);
    await first.go("How it works");
    await first.sees("Synthetic finger 1, touch 1");
  });

  test("a wait after five failures is counted down in view, in minutes when it is long", async (t) => {
    const visitor = await visit(t, "enrol");
    await enrol(visitor, "Ada", "Finger A");
    await visitor.run(() => void ((window.now = Date.now()), (Date.now = () => window.now)));
    const pass = (seconds) => visitor.run((seconds) => (window.now += 1000 * seconds), seconds);
    for (const [failure, wait] of [0, 0, 0, 0, 0, 5, 10, 20, 40].entries()) {
      await pass(wait);
      await visitor.drop(".verification", print("3_1", `${failure}.png`));
      await visitor.sees(`${failure}.png`);
      await visitor.verdict("No match for Ada");
    }
    await visitor.run(() => (document.querySelector(".verification").style.paddingTop = "200vh"));
    await visitor.paste(print("3_1"));
    await visitor.lists("[role=timer]", ["1 minute 20 seconds"]);
    const isInView = () => {
      const { top, bottom } = shown("[role=timer]")[0].getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    };
    await eventually(async () => assert.ok(await visitor.run(isInView), "the countdown is off screen"));
    await pass(21);
    await visitor.lists("[role=timer]", ["59 seconds"]);
    await pass(59);
    await visitor.verdict("Waiting for a touch");
    await touch(visitor, "Finger A");
    await visitor.verdict("This is Ada");
  });
});
