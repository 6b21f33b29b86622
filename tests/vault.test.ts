import assert from "node:assert/strict";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { before, test } from "node:test";
import { crowd, edited, vaultExport } from "./crowd.ts";
import { openWithEngine, site } from "./sdk-page.ts";
import { evaluationSets, example, near, needsData } from "./support.ts";

let page;
before(async () => (page = await openWithEngine()));

const templateOf = async (name) =>
  Buffer.from(await page.evaluate(async (name) => [...(await engine.extract(window[name])).toBytes()], name));

test("the manual's example enrols a finger and recognises it", async () => {
  const results = await page.evaluate(`(async () => {
    const [first, second, third, capture] = [one, again, one, again];
    ${example("docs/vault.md", "ts")}
    return [match, best.id, best.match];
  })()`);
  assert.deepEqual(results, [true, "id-17", true]);
});

test("an enrolled finger is verified and identified, as an image or a template, and others are not", async () => {
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("basics");
    const empty = await vault.identify(one);
    await vault.enroll("ann", [one]);
    await vault.enroll("<b>Zoë</b>", [await engine.extract(impostor)]);
    return {
      empty,
      verified: await vault.verify("ann", again),
      compared: await engine.compare(await engine.extract(one), await engine.extract(again)),
      others: [(await vault.verify("ann", twin)).match, (await vault.verify("ann", impostor)).match],
      ranked: ids(await vault.identify(await engine.extract(again))),
      found: [matches(await vault.identify(impostor, { top: 1 })), matches(await vault.identify(twin))],
      listed: ids(await vault.list()),
      removed: [await vault.remove("ann"), await vault.remove("ann"), await code(vault.verify("ann", one))],
      left: ids(await vault.identify(again)),
    };
  });
  assert.ok(results.verified.match);
  assert.deepEqual(results.verified, results.compared);
  assert.deepEqual(results.empty, []);
  assert.deepEqual(results.others, [false, false]);
  assert.deepEqual(results.ranked, ["ann", "<b>Zoë</b>"]);
  assert.deepEqual(results.found, [["<b>Zoë</b>"], []]);
  assert.deepEqual(results.listed, ["<b>Zoë</b>", "ann"]);
  assert.deepEqual(results.removed, [true, false, "unknown-id"]);
  assert.deepEqual(results.left, ["<b>Zoë</b>"]);
});

test("a score pays for each stored touch, and a match for each entry searched", async () => {
  const { touches, single, double, verified, identified } = await page.evaluate(async () => {
    const vault = await engine.openVault("odds");
    await vault.enroll("single", [one]);
    const { touches } = await vault.enroll("double", [one, again, one], { allowDuplicate: true });
    const single = (await vault.verify("single", one)).score;
    const at = (margin) => ({ threshold: single - margin });
    return {
      touches,
      single,
      double: (await vault.verify("double", one)).score,
      verified: (await vault.verify("single", one, at(2.9))).match,
      identified: [matches(await vault.identify(one, at(2.9))), matches(await vault.identify(one, at(3.1)))],
    };
  });
  assert.equal(touches, 2);
  near(single - double, 10 * Math.log10(2), 0.01);
  assert.ok(verified);
  assert.deepEqual(identified, [[], ["single"]]);
});

test("enrolling over an id needs the option, and then leaves nothing of the old finger", async () => {
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("replace");
    await vault.enroll("ann", [one]);
    const refused = [await code(vault.enroll("ann", [impostor])), matches(await vault.identify(again))];
    await vault.enroll("ann", [impostor], { replace: true });
    return [
      refused,
      matches(await vault.identify(again)),
      matches(await vault.identify(impostor)),
      ids(await vault.list()),
    ];
  });
  assert.deepEqual(results, [["duplicate-id", ["ann"]], [], ["ann"], ["ann"]]);
});

test("a touch that is blank, very poor or another finger's is pointed out, and nothing is enrolled", async () => {
  writeFileSync(
    join(site, "poor.rpt"),
    edited(await templateOf("again"), (bytes) => (bytes[6] = 5)),
  );
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("touches");
    const poor = sdk.Template.fromBytes(await (await file("poor.rpt")).arrayBuffer());
    const attempts = [
      [one, await file("blank.pgm")],
      [poor, one],
      [one, impostor, again],
      [one, impostor],
    ];
    const refusals = attempts.map((touches) =>
      vault.enroll("ann", touches).catch(({ code, touch }) => [code, touch]),
    );
    return [...(await Promise.all(refusals)), await vault.list()];
  });
  assert.deepEqual(results, [
    ["blank-image", 1],
    ["poor-quality", 0],
    ["different-fingers", 1],
    ["different-fingers", 1],
    [],
  ]);
});

test(
  "three real touches are nearly always accepted, and two real fingers are refused",
  needsData,
  async () => {
    const fingers = evaluationSets().flatMap((set) => {
      const names = readdirSync(set).sort();
      return [0, 8, 16, 24].map((first) =>
        names.slice(first, first + 3).map((name) => {
          cpSync(join(set, name), join(site, basename(set) + name));
          return basename(set) + name;
        }),
      );
    });
    const { honest, mixed } = await page.evaluate(async (fingers) => {
      const vault = await engine.openVault("real");
      const extract = (names) => Promise.all(names.map(async (name) => engine.extract(await file(name))));
      const prints = await Promise.all(fingers.map(extract));
      const enrol = (touches, index) => code(vault.enroll(String(index), touches, { replace: true }));
      return {
        honest: await Promise.all(prints.map(enrol)),
        mixed: await Promise.all(
          prints.map((touches, index) => enrol([...touches.slice(1), prints[index ^ 1][1]], index)),
        ),
      };
    }, fingers);
    assert.ok(honest.filter((code) => code !== "no failure").length <= 2, honest.join());
    assert.ok(mixed.filter((code) => code !== "different-fingers").length <= 1, mixed.join());
  },
);

test("a reader may reuse its buffer as soon as the call is made", async () => {
  const match = await page.evaluate(async () => {
    const vault = await engine.openVault("buffer");
    const buffer = new Uint8Array(await one.arrayBuffer());
    void vault.enroll("ann", [buffer]);
    buffer.fill(0);
    return (await vault.verify("ann", again)).match;
  });
  assert.ok(match);
});

test("each misuse of a vault has its code, and stores nothing", async () => {
  const codes = await page.evaluate(async () => {
    const vault = await engine.openVault("misuse");
    const closed = await engine.openVault("misuse");
    closed.close();
    const stop = new AbortController();
    const attempts = {
      name: engine.openVault(""),
      mistypedKey: engine.openVault("new", { password: "correct horse" }),
      missingPassphrase: engine.openVault("new", { passphrase: undefined }),
      shortPassphrase: engine.openVault("new", { passphrase: "1234" }),
      noTouches: vault.enroll("ann", []),
      manyTouches: vault.enroll("ann", Array(11).fill(one)),
      replace: vault.enroll("ann", [one], { replace: "no" }),
      top: vault.identify(one, { top: 0 }),
      emptyId: vault.enroll("", [one]),
      numericId: vault.verify(17, one),
      longId: vault.enroll("é".repeat(128), [one]),
      brokenId: vault.enroll("\ud800", [one]),
      aborted: vault.enroll("ann", [one, again], { signal: stop.signal }),
      closed: closed.list(),
    };
    stop.abort();
    const codes = {};
    for (const [name, attempt] of Object.entries(attempts)) attempts[name] = code(attempt);
    for (const [name, attempt] of Object.entries(attempts)) (codes[await attempt] ??= []).push(name);
    return { ...codes, entries: await vault.list() };
  });
  assert.deepEqual(codes, {
    "invalid-argument": [
      "name",
      "mistypedKey",
      "missingPassphrase",
      "shortPassphrase",
      "noTouches",
      "manyTouches",
      "replace",
      "top",
    ],
    "invalid-id": ["emptyId", "numericId", "longId", "brokenId"],
    aborted: ["aborted"],
    closed: ["closed"],
    entries: [],
  });
});

test("among 2,000 entries, identify decrypts only a shortlist, and an export holds them all", async () => {
  const entries = crowd(await templateOf("impostor"), 1999).map((template, index) => [
    `crowd-${index}`,
    [template],
  ]);
  writeFileSync(
    join(site, "crowd.rpv"),
    vaultExport([...entries, ["ann", [await templateOf("one")]]], "a large crowd"),
  );
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("crowd");
    const imported = await vault.import(await file("crowd.rpv"), "a large crowd");
    await vault.identify(again);
    await vault.remove("crowd-0");
    let decryptions = 0;
    crypto.subtle.decrypt = (...args) => (
      decryptions++,
      SubtleCrypto.prototype.decrypt.apply(crypto.subtle, args)
    );
    const [best] = await vault.identify(again);
    delete crypto.subtle.decrypt;
    const copy = await engine.openVault("crowd copy");
    const copied = await copy.import(await vault.export("a large crowd"), "a large crowd");
    return { imported, best: best.id, decryptions, copied };
  });
  assert.deepEqual([results.imported, results.best, results.copied], [2000, "ann", 1999]);
  assert.ok(results.decryptions > 0 && results.decryptions < 300, `${results.decryptions} decryptions`);
});

test("identify finds an entry whose embedding is too far off for the first shortlist", async () => {
  const others = crowd(await templateOf("impostor"), 300).map((template, index) => [
    String(index),
    [template],
  ]);
  const opposed = edited(await templateOf("one"), (bytes) =>
    bytes.set(
      bytes.subarray(60, 572).map((value) => -value),
      60,
    ),
  );
  writeFileSync(join(site, "far.rpv"), vaultExport([...others, ["ann", [opposed]]], "a large crowd"));
  const found = await page.evaluate(async () => {
    const vault = await engine.openVault("far");
    await vault.import(await file("far.rpv"), "a large crowd");
    return matches(await vault.identify(again));
  });
  assert.deepEqual(found, ["ann"]);
});
