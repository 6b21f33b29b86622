// Photos and slaps in the command and the package.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { needsPostgres, startPostgres } from "./postgres.ts";
import { openWithEngine, site } from "./sdk-page.ts";
import { DATA, evaluationSets, json, needsData, refuses, scratch } from "./support.ts";

/** Two hands, of fingers 1 to 4 and 5 to 8, and the back of a third. */
const [hands, backs] = [scratch(), scratch()];
const synth = ["synth", "--sensor", "optical", "--seed"];
json(...synth, 77, "-o", hands, "--fingers", 8, "--impressions", 2, "--photos", "hand");
json(...synth, 5, "-o", backs, "--fingers", 1, "--impressions", 1, "--photos", "back");
const [hand, again, impostor] = ["1_1", "1_2", "2_1"].map((name) => join(hands, "photos", `${name}.jpg`));
const [back, ownPrint] = [join(backs, "photos/1_1.jpg"), join(hands, "2_1.png")];
for (const [name, path] of Object.entries({ hand, again, impostor, back, ownPrint }))
  cpSync(path, join(site, name));

function keepsHands(gallery) {
  assert.equal(json("index", gallery, hand, impostor).added, 2);
  assert.equal(json("index", gallery, hand).unchanged, 1);
  for (const probe of [again, ownPrint]) {
    const hits = json("search", gallery, probe).map(({ id, match }) => [id, match]);
    assert.deepEqual(hits, [
      ["1_1", true],
      ["2_1", false],
    ]);
  }
  json("remove", gallery, "1_1");
  assert.deepEqual(
    json("search", gallery, again).map(({ id }) => id),
    ["2_1"],
  );
}

describe("the command", () => {
  test("knows a photo by its content, and keeps all of a hand's fingers in its template", () => {
    const [{ template, fingers }] = json("extract", hand, "-o", scratch());
    assert.deepEqual([fingers, readFileSync(template).length], [4, 4 * 4096]);
    assert.deepEqual(json("compare", template, again), json("compare", hand, again));
    assert.deepEqual(
      [again, ownPrint, impostor].map((other) => json("compare", template, other).match),
      [true, true, false],
    );
  });

  test("refuses the back of a hand, and does as --source says", () => {
    refuses(["compare", back, hand], /1_1\.jpg: .*show the fingertips/);
    refuses(["compare", hand, ownPrint, "--source", "contact"], /1_1\.jpg: .*on the reader/);
    refuses(["compare", hand, again, "--source", "camera"], /contact.*slap.*photo/);
  });

  test("keeps hands in a gallery file", () => keepsHands(join(scratch(), "gallery")));
  test("keeps hands in PostgreSQL", needsPostgres, async () => keepsHands((await startPostgres())().url));

  test("reads the four fingers of a real slap", needsData, () => {
    const slap = join(DATA, "cases/slap.wsq");
    refuses(["compare", slap, slap], /several fingers.*slap/);
    assert.equal(json("extract", slap, "--source", "slap", "-o", scratch())[0].fingers, 4);
  });
});

describe("real photos", needsData, () => {
  const extracted = (...paths) => json("extract", ...paths, "-o", scratch()).map(({ template }) => template);
  const finger = (path) => basename(path).split("_").slice(0, 2).join("_");
  const among = (paths) => paths.flatMap((a, index) => paths.slice(0, index).map((b) => [a, b]));
  const across = (some, others) => some.flatMap((a) => others.map((b) => [a, b]));

  /** How many of the genuine pairs match, and what share of the others do. */
  function tally(pairs, isGenuine = (a, b) => finger(a) === finger(b)) {
    const list = join(scratch(), "pairs.csv");
    writeFileSync(list, pairs.join("\n"));
    const matched = json("compare", "--pairs", list).filter(({ match }) => match);
    const genuine = matched.filter(({ a, b }) => isGenuine(a, b)).length;
    return { genuine, falseMatchRate: (matched.length - genuine) / pairs.length };
  }

  test("match as often as the manual says, and their impostors keep the promise", () => {
    const [fingertips, prints, hands] = ["fingertips", "contact", "hands"].map((name) =>
      extracted(join(DATA, "photos", name)),
    );
    const firstOfEachFinger = (set) =>
      readdirSync(set)
        .filter((name) => name.endsWith("_1.png"))
        .map((name) => join(set, name));
    const impostors = evaluationSets().flatMap((set) => extracted(...firstOfEachFinger(set)));
    for (const [pairs, least] of [
      [across(fingertips, prints), 35],
      [among(fingertips), 23],
      [among(hands), 10],
    ]) {
      const { genuine, falseMatchRate } = tally(pairs);
      assert.ok(
        genuine >= least && falseMatchRate === 0,
        `${genuine} of ${least} match, and ${falseMatchRate} of the impostors`,
      );
    }
    assert.ok(tally(across([...fingertips, ...hands], impostors), () => false).falseMatchRate <= 1e-4);
  });
});

describe("the package", () => {
  test("downloads the finder with the first photo, and never for a reader's prints", async () => {
    const page = await openWithEngine();
    let downloads = 0;
    await page.route("**/finder.safetensors", (route) =>
      downloads++ === 0 ? route.abort() : route.continue(),
    );
    await page.evaluate(async () => {
      const print = await createImageBitmap(one);
      const context = new OffscreenCanvas(print.width, print.height).getContext("2d");
      context.drawImage(print, 0, 0);
      await engine.extract(context.canvas);
      Object.assign(context, { globalCompositeOperation: "multiply", fillStyle: "tan" });
      context.fillRect(0, 0, print.width, print.height);
      await engine.extract(context.canvas);
    });
    assert.equal(downloads, 0);
    const results = await page.evaluate(async () => {
      const offline = await code(engine.extract(await file("hand")));
      const both = await Promise.all(["hand", "again"].map(async (name) => engine.extract(await file(name))));
      const copy = sdk.Template.fromBytes(both[0].toBytes());
      const cutShort = await code(
        Promise.resolve().then(() => sdk.Template.fromBytes(copy.toBytes().slice(0, 8192))),
      );
      return [offline, copy.fingers, (await engine.compare(copy, both[1])).match, cutShort];
    });
    assert.deepEqual([results, downloads], [["asset-unavailable", 4, true, "invalid-template"], 2]);
  });

  test("assesses a frame, and refuses a photo with a reason", async () => {
    const page = await openWithEngine();
    const { good, small, refusals } = await page.evaluate(async () => {
      const photo = await file("hand");
      const shrunk = await createImageBitmap(photo, {
        resizeWidth: 480,
        resizeHeight: 640,
        resizeQuality: "high",
      });
      const refusal = (work) => work.catch(({ code, reason }) => [code, reason]);
      return {
        good: await engine.assess(await createImageBitmap(photo)),
        small: await engine.assess(shrunk),
        refusals: [
          await refusal(engine.extract(shrunk)),
          await refusal(engine.extract(await file("back"))),
          await refusal(engine.extract(shrunk, { source: "contact" })),
          await refusal(engine.extract(one, { source: "camera" })),
        ],
      };
    });
    assert.deepEqual([good.usable, good.advice, good.fingertips.length], [true, undefined, 4]);
    assert.deepEqual([small.usable, small.advice.reason], [false, "closer"]);
    assert.deepEqual(refusals, [
      ["unusable-photo", "closer"],
      ["no-fingerprint", "show-fingertips"],
      ["no-fingerprint", undefined],
      ["invalid-argument", undefined],
    ]);
  });

  test("assesses overlapping frames each as it was at its call", async () => {
    const page = await openWithEngine();
    const verdicts = await page.evaluate(async () => {
      const context = new OffscreenCanvas(1512, 2016).getContext("2d");
      context.drawImage(await createImageBitmap(await file("hand")), 0, 0);
      const frame = context.getImageData(0, 0, 1512, 2016);
      const calls = [await engine.assess(frame), engine.assess(frame), engine.assess(frame)];
      frame.data.fill(0);
      calls.push(engine.assess(frame));
      return (await Promise.all(calls)).map(({ usable }) => usable);
    });
    assert.deepEqual(verdicts, [true, true, true, false]);
  });

  test("keeps a hand in a vault, its export and a gallery", async () => {
    const page = await openWithEngine();
    const results = await page.evaluate(async () => {
      const names = ["hand", "again", "impostor", "ownPrint"];
      const [hand, again, impostor, print] = await Promise.all(
        names.map(async (name) => engine.extract(await file(name))),
      );
      const [vault, copy, gallery] = [
        await engine.openVault("one"),
        await engine.openVault("two"),
        await engine.openGallery(),
      ];
      const { touches } = await vault.enroll("ann", [hand, again]);
      await vault.enroll("bo", [impostor]);
      await copy.import(await vault.export("a long passphrase"), "a long passphrase");
      await gallery.add([
        { id: "ann", print: hand },
        { id: "bo", print: impostor },
      ]);
      return [
        touches,
        await code(vault.enroll("cy", [hand, impostor])),
        (await vault.verify("bo", again)).match,
        ...[
          await copy.identify(again),
          await copy.identify(print),
          await gallery.search(again),
          await gallery.search(print),
        ].map(matches),
      ];
    });
    assert.deepEqual(results, [2, "different-fingers", false, ["ann"], ["ann"], ["ann"], ["ann"]]);
  });

  test("decodes an image to its grey pixels", async () => {
    const page = await openWithEngine();
    const decoded = await page.evaluate(async () => {
      const { width, height, pixels } = await engine.decode(await file("blank.pgm"));
      return [width, height, pixels.length, pixels[0]];
    });
    assert.deepEqual(decoded, [320, 320, 320 * 320, 255]);
  });
});
