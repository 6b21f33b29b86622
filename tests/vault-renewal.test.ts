// After an upgrade, people move to the new model as they are verified, and nobody is locked out on the way.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { openWithEngine, site } from "./sdk-page.ts";
import { DATA, needsData, ROOT } from "./support.ts";

let page;
before(async () => {
  page = await openWithEngine();
  await page.evaluate(async () => {
    window.upgraded = await sdk.createEngine({ model: "teacher.safetensors" });
    window.touches = await Promise.all([1, 2, 3, 4].map((touch) => file(`A_${touch}.webp`)));
    /** A vault in which the earlier model enrolled two fingers of Ann and one of Bob. */
    window.afterUpgrade = async (name, options) => {
      const earlier = await engine.openVault(name);
      await earlier.enroll("ann", [touches[0]], { finger: "left" });
      await earlier.enroll("ann", [one], { finger: "right" });
      await earlier.enroll("bob", [impostor]);
      return upgraded.openVault(name, options);
    };
    window.models = async (vault, id, finger) =>
      (await vault.templates(id, { finger }))
        .map(({ model }) => (model === upgraded.model ? "new" : "old"))
        .join();
  });
});

test("each finger moves by its own matches, keeps its old touch until it has three new, and the model then goes", async () => {
  const results = await page.evaluate(async () => {
    const vault = await afterUpgrade("moving");
    const [{ enrolledAt }] = (await vault.list())[0].fingers;
    const steps = [];
    for (const touch of [1, 1, 2, 0, 3]) {
      const { match } = await vault.verify("ann", touches[touch]);
      steps.push([match, await models(vault, "ann", "left")]);
    }
    const [left, right] = (await vault.list())[0].fingers;
    const half = [left.due, right.due, ids(await vault.due()), +left.enrolledAt === +enrolledAt];
    const found = [matches(await vault.identify(again)), matches(await vault.identify(impostor))];
    const moved = [await vault.due(), matches(await vault.identify(await upgraded.extract(one)))];
    const count = () => inStore("moving", "models", (store) => store.count());
    await vault.remove("bob");
    const copies = [await count()];
    await vault.remove("ann", { finger: "right" });
    return { steps, half, found, moved, copies: [...copies, await count()] };
  });
  assert.deepEqual(results, {
    steps: ["new,old", "new,old", "new,new,old", "new,new,new", "new,new,new"].map((kept) => [true, kept]),
    half: [false, true, ["ann", "bob"], true],
    found: [["ann"], ["bob"]],
    moved: [[], ["ann"]],
    copies: [2, 1],
  });
});

test("nothing moves for an impostor, a bare match, a shared finger, or when that is turned off", async () => {
  const results = await page.evaluate(async () => {
    const fixed = await afterUpgrade("staying", { renew: false });
    const { score } = await fixed.verify("ann", again);
    const vault = await upgraded.openVault("staying");
    const verdicts = [
      await vault.verify("ann", twin),
      await vault.verify("ann", again, { threshold: score - 5 }),
    ];
    await vault.verify("bob", twin, { threshold: 0.001 });
    const duplicate = await code(vault.enroll("cy", [again]));
    await (await engine.openVault("staying")).enroll("cy", [one], { allowDuplicate: true });
    verdicts.push(...(await vault.identify(again, { top: 1 })));
    const kept = await Promise.all(["ann", "bob", "cy"].map((id) => models(vault, id)));
    return [verdicts.map(({ match }) => match), duplicate, kept];
  });
  assert.deepEqual(results, [[false, true, true], "duplicate-finger", ["old,old", "old", "old"]]);
});

test("a match moves nobody who was replaced or removed meanwhile, and stands if the move cannot be stored", async () => {
  const results = await page.evaluate(async () => {
    const [vault, earlier] = [await afterUpgrade("racing"), await engine.openVault("racing")];
    const [replaced] = await Promise.all([
      vault.verify("ann", again),
      earlier.enroll("ann", [twin], { finger: "right", replace: true }),
    ]);
    const [removed] = await Promise.all([vault.verify("bob", impostor), vault.remove("bob")]);
    const { add } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.add = () => {
      throw new DOMException("the stand-in is full", "QuotaExceededError");
    };
    const unstored = await vault
      .verify("ann", touches[1])
      .finally(() => (IDBObjectStore.prototype.add = add));
    return [
      replaced.match,
      removed.match,
      unstored.match,
      ids(await vault.list()),
      await models(vault, "ann"),
    ];
  });
  assert.deepEqual(results, [true, true, true, ["ann"], "old,old"]);
});

test("a minutiae record is due until an image verifies it, and another record changes nothing", async () => {
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("records");
    const [record, other] = await Promise.all(
      [one, again].map(async (print) => (await engine.analyse(print)).iso),
    );
    const state = async () => [
      ids(await vault.due()),
      (await vault.templates("ann")).map(({ isRecord }) => isRecord),
    ];
    const empty = await vault.identify(record);
    await vault.enroll("ann", [record]);
    const duplicate = await code(vault.enroll("bob", [again]));
    const before = [(await vault.verify("ann", other)).match, ...(await state())];
    return { empty, duplicate, before, after: [matches(await vault.identify(again)), ...(await state())] };
  });
  assert.deepEqual(results, {
    empty: [],
    duplicate: "duplicate-finger",
    before: [true, ["ann"], [true]],
    after: [["ann"], [], [false, true]],
  });
});

test("a record can join the first release's entries, and is never said not to match one", async () => {
  cpSync(join(ROOT, "tests/fixtures/vault.rpv"), join(site, "first.rpv"));
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("no minutiae");
    await vault.import(await file("first.rpv"), "a fixture, and no secret");
    const [ann, cy] = await Promise.all([one, twin].map(async (print) => (await engine.analyse(print)).iso));
    await vault.enroll("cy", [cy]);
    return [
      matches(await vault.identify(cy)),
      await code(vault.identify(ann)),
      await code(vault.verify("ann", ann)),
    ];
  });
  assert.deepEqual(results, [["cy"], "no-minutiae", "no-minutiae"]);
});

test("a ten-print card enrols as one person", needsData, async () => {
  cpSync(join(DATA, "formats/tenprint.an2"), join(site, "card.an2"));
  const { names, refused } = await page.evaluate(async () => {
    const [vault, card] = [await engine.openVault("card"), await file("card.an2")];
    const { fingers } = await vault.enroll("ann", [card]);
    return { names: fingers.map(({ name }) => name), refused: await code(vault.enroll("bob", [card])) };
  });
  assert.ok(names.length >= 8 && names.includes("right-index"), names.join());
  assert.equal(refused, "duplicate-finger");
});
