// What passes between the page, its worker and the GPU.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { openWithEngine } from "./sdk-page.ts";
import { inWorker, timesAsked } from "./worker-spy.ts";

async function openWithTemplates() {
  const page = await openWithEngine();
  await page.evaluate(async () => {
    [window.a, window.b] = [await engine.extract(one), await engine.extract(again)];
  });
  return page;
}

describe("a comparison", () => {
  test("is made on the page, and so does not wait behind an extraction", async () => {
    const page = await openWithTemplates();
    await inWorker(page, () => void (self.postMessage = () => undefined));
    const match = await page.evaluate(async () => {
      void engine.extract(twin);
      return (await engine.compare(a, b)).match;
    });
    assert.deepEqual([match, await timesAsked(page, "compare")], [true, 0]);
  });

  test("in a long loop lets the page's timers run, and has one result on either thread", async () => {
    const page = await openWithTemplates();
    const { timerRan, results } = await page.evaluate(async () => {
      const results = new Set([JSON.stringify(await engine.compare(a, b))]);
      let timerRan = false;
      setTimeout(() => (timerRan = true));
      for (let done = 0; done < 2000; done++) results.add(JSON.stringify(await engine.compare(a, b)));
      return { timerRan, results: results.size };
    });
    assert.deepEqual([timerRan, results], [true, 1]);
    assert.ok((await timesAsked(page, "compare")) > 0);
  });

  test("fails as the worker's calls do", async () => {
    const page = await openWithTemplates();
    const codes = await page.evaluate(async () => {
      const teacher = await sdk.createEngine({ backend: "cpu", model: "teacher.safetensors" });
      const codes = [
        await code(engine.compare(a, await teacher.extract(one))),
        await code(engine.compare(a, b, { signal: AbortSignal.abort() })),
      ];
      const pending = code(engine.compare(a, b));
      engine.dispose();
      return [...codes, await pending, await code(engine.compare(a, b))];
    });
    assert.deepEqual(codes, ["model-mismatch", "aborted", "disposed", "disposed"]);
  });
});

describe("on WebGPU, after the first print", () => {
  let first, later;
  const SIZES = [
    [300, 340],
    [333, 401],
    [420, 450],
  ];
  before(async () => {
    const page = await openWithEngine({ backend: "webgpu" });
    await page.evaluate(() => engine.extract(one));
    first = await inWorker(page, () => self.counts);
    await page.evaluate(async (sizes) => {
      const print = await createImageBitmap(one);
      for (const [width, height] of sizes) {
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.drawImage(print, (width - print.width) >> 1, (height - print.height) >> 1);
        await engine.extract(context.canvas);
      }
    }, SIZES);
    later = await inWorker(page, () => self.counts);
  });

  test("each is read back twice: for its pose, and for its cells", () => {
    assert.equal(later.mapAsync - first.mapAsync, 2 * SIZES.length);
  });

  test("other sizes compile few more pipelines", () => {
    const [before, after] = [first, later].map((counts) => counts.createComputePipeline);
    assert.ok(before > 0 && after <= 1.2 * before, `${before}, and then ${after}`);
  });
});
