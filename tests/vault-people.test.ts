// An id is a person with several fingers, none of which is anybody else's.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { openWithEngine, profile } from "./sdk-page.ts";
import { near } from "./support.ts";

let page;
before(async () => (page = await openWithEngine()));

test("fingers are added, replaced and removed singly, and any of them verifies their person", async () => {
  const { alone, ofTwo, ...results } = await page.evaluate(async () => {
    const vault = await engine.openVault("fingers", { throttle: false });
    const opens = () =>
      Promise.all([again, impostor, twin].map(async (it) => (await vault.verify("ann", it)).match));
    await vault.enroll("ann", [one], { finger: "right-index" });
    const alone = (await vault.verify("ann", again)).score;
    const { touches, fingers } = await vault.enroll("ann", [impostor], { finger: "left-index" });
    const [ofTwo, both] = [(await vault.verify("ann", again)).score, await opens()];
    const copy = await engine.openVault("fingers' copy");
    await copy.import(await vault.export("correct horse"), "correct horse");
    const copied = JSON.stringify(await copy.list()) === JSON.stringify(await vault.list());
    const taken = [
      await code(vault.enroll("ann", [twin], { finger: "left-index" })),
      await code(vault.enroll("ann", [twin])),
    ];
    await vault.enroll("ann", [twin], { finger: "left-index", replace: true });
    const replaced = await opens();
    const remove = (finger) => vault.remove("ann", { finger });
    const removed = [
      await remove("thumb"),
      await remove("right-index"),
      await opens(),
      await remove("left-index"),
    ];
    const names = fingers.map(({ name }) => name);
    return { alone, ofTwo, touches, names, both, copied, taken, replaced, removed, left: await vault.list() };
  });
  near(alone - ofTwo, 10 * Math.log10(2), 0.01);
  assert.deepEqual(results, {
    touches: 2,
    names: ["left-index", "right-index"],
    both: [true, true, false],
    copied: true,
    taken: ["duplicate-id", "duplicate-id"],
    replaced: [true, false, true],
    removed: [false, true, [false, false, true], true],
    left: [],
  });
});

test("an eleventh finger and a name that is no name are refused", async () => {
  const codes = await page.evaluate(async () => {
    const [vault, template] = [await engine.openVault("ten"), await engine.extract(one)];
    const enrol = (finger, more) => code(vault.enroll("ann", [template], { finger, ...more }));
    const names = await Promise.all(["", "a\nb", "é".repeat(33), "\ud800", 7].map((name) => enrol(name)));
    for (let finger = 0; finger < 10; finger++) await enrol(String(finger));
    return [...new Set(names), await enrol("10"), await enrol("9", { replace: true })];
  });
  assert.deepEqual(codes, ["invalid-argument", "too-many-fingers", "no failure"]);
});

test("a finger that another id has is refused by name, even in a race, unless that is allowed", async () => {
  const results = await page.evaluate(async () => {
    const [vault, same] = [await engine.openVault("twice"), await engine.openVault("twice")];
    const attempts = [vault.enroll("ann", [one]), same.enroll("bob", [again])];
    const [, { code, id, message }] = await Promise.all(
      attempts.map((attempt) => attempt.catch((error) => error)),
    );
    await vault.enroll("ann", [again], { replace: true });
    await vault.enroll("cy", [twin]);
    const before = ids(await vault.list());
    await vault.enroll("bob", [one], { allowDuplicate: true });
    return [code, id, message.includes('"ann"'), before, matches(await vault.identify(one)).sort()];
  });
  assert.deepEqual(results, ["duplicate-finger", "ann", true, ["ann", "cy"], ["ann", "bob"]]);
});

test("a person's templates come back as they were enrolled", async () => {
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("templates");
    const given = await Promise.all([one, again, twin].map((print) => engine.extract(print)));
    await vault.enroll("ann", given.slice(0, 2), { finger: "left" });
    await vault.enroll("ann", given.slice(2), { finger: "right" });
    const same = async (options, expected) =>
      JSON.stringify(await vault.templates("ann", options)) === JSON.stringify(expected);
    return [
      await same({}, given),
      await same({ finger: "right" }, given.slice(2)),
      await code(vault.templates("ann", { finger: "thumb" })),
      await code(vault.templates("bob")),
    ];
  });
  assert.deepEqual(results, [true, true, "unknown-finger", "unknown-id"]);
});

test("listeners in every tab hear of each change that was stored, and the channel shows no id", async () => {
  const context = await profile();
  const tabs = [await openWithEngine({ context }), await openWithEngine({ context })];
  for (const tab of tabs) {
    await tab.evaluate(async () => {
      [window.vault, window.heard, window.overheard] = [await engine.openVault("staff"), [], ""];
      vault.onChange(() => null.fails);
      vault.onChange(({ changed, removed, destroyed }) =>
        heard.push(destroyed ? "destroyed" : `+${changed} -${removed}`),
      );
      vault.onChange(() => heard.push("after stopping"))();
      new BroadcastChannel("ridgeprint-vault:staff").onmessage = ({ data }) =>
        (overheard += new TextDecoder().decode(data));
    });
  }
  await tabs[0].evaluate(async () => {
    await vault.enroll("annabel", [one]);
    await Promise.all([
      code(vault.enroll("annabel", [one])),
      vault.remove("bob"),
      vault.verify("annabel", twin),
    ]);
    await vault.remove("annabel");
  });
  await tabs[1].waitForFunction(() => heard.length === 2);
  await tabs[0].evaluate(() => vault.destroy());
  for (const tab of tabs) {
    assert.deepEqual(await tab.evaluate(() => heard), ["+annabel -", "+ -annabel", "destroyed"]);
    assert.ok(await tab.evaluate(() => overheard.length > 0 && !overheard.includes("annabel")));
  }
});

test("what a touch leaves on the reader is refused, after that touch or after a restart, and a light touch is not", async () => {
  const results = await page.evaluate(async () => {
    const faded = async (print) => {
      const { pixels, ...size } = await engine.decode(print);
      return { ...size, pixels: pixels.map((grey) => 255 - (255 - grey) * 0.4) };
    };
    const [left, leftAgain] = [await faded(one), await faded(again)];
    const vault = await engine.openVault("residue");
    await vault.enroll("ann", [one]);
    const restarted = await engine.openVault("residue");
    const refusals = [await code(restarted.verify("ann", left)), await code(restarted.identify(left))];
    const light = (await vault.verify("ann", leftAgain)).match;
    await vault.verify("ann", again);
    for (const call of ["identify", "identify"]) refusals.push(await code(vault[call](leftAgain)));
    refusals.push(await code(vault.verify("ann", leftAgain)), await code(vault.enroll("bob", [leftAgain])));
    return { refusals, light, owner: (await vault.verify("ann", again)).match };
  });
  assert.deepEqual(results, { refusals: Array(6).fill("no-fingerprint"), light: true, owner: true });
});
