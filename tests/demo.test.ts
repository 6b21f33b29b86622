// The demo's Compare, Search and How it works pages, and its offline copy, in each browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./browsers.ts";
import { FAULTS } from "./demo-host.ts";
import { blank, inEachBrowser, print } from "./demo-visitor.ts";

const SECOND = ".slot:nth-of-type(2)";
const sides = (visitor, ...names) => visitor.lists(".slot h2", names);
const pasteGoesTo = (visitor, name) =>
  visitor.lists(".slot:has(.paste-mark).pasted-to h2, .paste-mark", [name, "A paste goes here"]);

/** Runs in the page. */
async function greyLevels(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  return [...context.getImageData(0, 0, image.width, image.height).data.filter((_, at) => at % 4 === 0)];
}

inEachBrowser((visit) => {
  test("Compare gives each sample's verdict, joins only a match's regions, and keeps a name as text", async (t) => {
    const visitor = await visit(t, "compare");
    const lineCrosses = () =>
      shown(".links").some((canvas) =>
        canvas
          .getContext("2d")
          .getImageData(canvas.width / 2, 0, 1, canvas.height)
          .data.some(Boolean),
      );
    for (const button of ["Different fingers", "Look-alike fingers"]) {
      await visitor.press("Same finger");
      await visitor.verdict("Same finger");
      await visitor.sees(/Fewer than 1 in [\d,]+ pairs/);
      await eventually(async () =>
        assert.ok(await visitor.run(lineCrosses), "no line crosses between the prints"),
      );
      await visitor.press(button);
      await visitor.verdict("No match");
      await visitor.lists(".links", []);
      await visitor.sees(/[1-9]\d minutiae.* [1-9]\d minutiae/, ".status");
    }
    await visitor.choose("Second print: choose a file", blank("<b>blank.pgm"));
    await visitor.sees("<b>blank.pgm: the image is blank");
    await visitor.verdict("No verdict");
    await visitor.lists("b, .scale, .links", []);
  });

  test("each paste fills the side that is marked, never beside a sample, and a side can be cleared", async (t) => {
    const visitor = await visit(t, "compare");
    await visitor.choose("First print: choose a file", print("1_1"));
    await pasteGoesTo(visitor, "Second print");
    await visitor.paste(print("1_2"));
    await sides(visitor, "1_1.png", "1_2.png");
    await visitor.verdict("Same finger");
    await visitor.press("First print: clear");
    await visitor.verdict("Waiting for two prints");
    await pasteGoesTo(visitor, "First print");

    await visitor.press("Same finger");
    await visitor.verdict("Same finger");
    await visitor.paste(print("3_1"));
    await sides(visitor, "3_1.png", "Second print");
    await visitor.paste(print("1_1"));
    await sides(visitor, "3_1.png", "1_1.png");
    await visitor.verdict("No match");

    await visitor.drop("h1", print("1_2"), print("1_1"), print("2_1"), print("3_1"));
    await visitor.verdict("Same finger");
    await visitor.sees("2_1.png and 1 other file were left out.");
  });

  test("a typed resolution belongs to one file", async (t) => {
    const visitor = await visit(t, "compare");
    await visitor.type("Second print: resolution in dpi", "530", "Enter");
    await visitor.drop("h1", print("1_1"), print("3_1"));
    await visitor.sees("530 dpi", SECOND);
    await visitor.type("Second print: resolution in dpi", "470", "Tab");
    await visitor.sees("470 dpi", SECOND);
    await visitor.drop(SECOND, print("1_2"));
    await visitor.verdict("Same finger");
    await visitor.sees("500 dpi", SECOND);
    assert.equal(await visitor.value("Second print: resolution in dpi"), "");
  });

  test("Search", async (t) => {
    const visitor = await visit(t, "search");

    await t.test("finds each sample's finger", async () => {
      for (const finger of [154, 167, 128, 182]) {
        await visitor.press("Someone in the gallery");
        await visitor.verdict(`Found: Synthetic finger ${finger}`);
      }
      await visitor.sees("100 prints searched");
    });

    await t.test("adds prints at their own resolution, seeks a pasted one, and removes them", async () => {
      await visitor.paste(print("3_1"));
      await visitor.verdict("No match in the gallery");
      await visitor.type("Print to search for: resolution in dpi", "1000", "Enter");
      await visitor.choose("Add your own prints", print("1_1", "mine.png"));
      await visitor.lists(".own small", ["mine.png"]);
      await visitor.paste(print("1_2"));
      await visitor.verdict("Found: mine.png");
      await visitor.sees("101 prints searched");
      await visitor.press("Remove mine.png");
      await visitor.verdict("No match in the gallery");
      await visitor.sees("100 prints searched");
    });

    await t.test("names every bad file of every batch, and counts and cancels a long one", async () => {
      const bad = Array.from({ length: 9 }, (_, index) => blank(`bad ${index}.pgm`));
      await visitor.drop(".gallery", ...bad, { ...print("1_1"), copies: 500 });
      await visitor.sees(/Read [1-9]\d+ of 509 files/);
      await visitor.press("Cancel");
      await visitor.lists(".progress", []);
      await visitor.drop(".gallery", blank("last.pgm"));
      await visitor.sees("10 files could not be added.");
      const named = (await visitor.texts(".report li")).map((line) => line.split(":")[0]);
      assert.deepEqual(named, [...bad.map(({ name }) => name), "last.pgm"]);
      const added = (await visitor.texts(".own li")).length;
      assert.ok(added > 0 && added < 500, `${added} were added`);
      await visitor.sees(`${100 + added} prints searched`);
      await visitor.press("Remove all my prints");
      await visitor.press("Yes, remove");
      await visitor.verdict("No match in the gallery");
      await visitor.lists(".own li, .report", []);
    });

    await t.test("stops adding, and keeps nothing, when everything is erased", async () => {
      await visitor.drop(".gallery", { ...print("1_1"), copies: 500 });
      await visitor.sees("1_1.png", ".own");
      await visitor.go("Enrol and verify");
      await visitor.press("Erase everything");
      await visitor.press("Yes, erase");
      await visitor.sees("Everything is erased");
      await visitor.go("Search");
      await visitor.paste(print("1_2"));
      await visitor.verdict("No match in the gallery");
      await visitor.lists(".own li, .progress", []);
    });
  });

  test("How it works follows the print given on another page, and keeps it through a change of backend", async (t) => {
    const visitor = await visit(t, "compare");
    await visitor.paste(print("1_2"));
    await visitor.sees(/Quality \d+/);
    await visitor.go("How it works");
    await visitor.sees("352 × 416 pixels");
    const timed = /^Runs on the CPU.*Extraction [\d.]+ ms Comparison (under )?[\d.]+ ms$/;
    await visitor.sees(timed, ".timings > *");
    await visitor.lists(".stages canvas", ["", "", "", ""]);
    await visitor.run(() => void Object.defineProperty(navigator, "gpu", { value: undefined }));
    await visitor.press("Time WebGPU");
    await visitor.lists(".timings dd", ["this browser has no WebGPU"]);
    await visitor.press("Time the CPU");
    await visitor.sees(timed, ".timings > *");
    await visitor.go("Compare");
    await sides(visitor, "1_2.png", "Second print");
  });

  test("How it works shows a file that the browser cannot decode", async (t) => {
    const visitor = await visit(t, "how");
    const { bytes } = print("1_1");
    const grey = await visitor.run(greyLevels, bytes.toString("base64"));
    await visitor.paste({
      name: "scan.pgm",
      bytes: Buffer.from([...Buffer.from("P5 352 416 255\n"), ...grey]),
    });
    await visitor.sees("352 × 416 pixels");
    const drawn = await visitor.run(() => shown("[data-stage=read] canvas")[0].toDataURL().split(",")[1]);
    assert.deepEqual(await visitor.run(greyLevels, drawn), grey);
  });

  test("a file that does not load is explained to a visitor, until the next thing works", async (t) => {
    const visitor = await visit(t, "compare");
    visitor.host.fault = () => FAULTS["answers 503"];
    await visitor.press("Same finger");
    await visitor.lists("#trouble", [
      "The samples could not be loaded: check the connection, and try again.",
    ]);
    await visitor.paste(print("1_1"));
    await visitor.lists(".banner:not(:empty)", []);

    visitor.host.fault = (name) => name.endsWith("model.safetensors") && FAULTS["answers 503"];
    await visitor.reload(/could not start: part of this site could not be loaded; check the connection/);
    await visitor.paste(print("1_1"));
    await visitor.verdict("No verdict");
    assert.doesNotMatch((await visitor.texts("body"))[0], /assetsUrl|dist|HTTP/);
  });

  test("the saved copy loads whenever the host fails, and a new build takes its place whole", async (t) => {
    const visitor = await visit(t, "compare", { offline: true });
    await visitor.sees("Ready to work offline");
    const works = async (heading, verdict) => {
      await visitor.reload();
      await visitor.lists("h1", [heading]);
      await visitor.press("Different fingers");
      await visitor.verdict(verdict);
    };
    const saved = () => visitor.run(() => caches.keys());
    const [old] = await saved();
    const build = old.split(" ").at(-1);
    visitor.host.edit = (text) =>
      text
        .replaceAll(build, "newer")
        .replace("Are these the same finger?", "Newer")
        .replace('"No match"', '"Not alike"');
    await works("Newer", "Not alike");
    await visitor.run(async () => void (await (await navigator.serviceWorker.ready).update()));
    await eventually(async () => assert.deepEqual(await saved(), [old.replace(build, "newer")]));

    for (const [way, fault] of Object.entries(FAULTS)) {
      visitor.host.fault = () => fault;
      await t.test(`when it ${way}`, () => works("Newer", "Not alike"));
    }
  });
});
