import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { before, describe, test } from "node:test";
import { serve } from "./chromium.ts";
import { open, site } from "./sdk-page.ts";
import { evaluationSets, json, near, needsData, ROOT, sample, sampleFolder, scratch } from "./support.ts";

for (const backend of ["cpu", "webgpu"]) {
  describe(`on ${backend}`, () => {
    let page;
    before(async () => {
      page = await open();
      const chosen = await page.evaluate(
        async (backend) => (window.engine = await sdk.createEngine({ backend })).backend,
        backend,
      );
      assert.equal(chosen, backend);
    });

    /** Checks every pair of `paths` against the command, with templates crossing both ways. */
    async function agreesWithNative(paths) {
      const folder = scratch();
      const native = json("extract", ...paths, "-o", folder).map(({ template }) => template);
      const fromBrowser = [];
      for (const path of paths) {
        const bytes = await page.evaluate(
          async (image) => [...(await engine.extract(new Uint8Array(image))).toBytes()],
          [...readFileSync(path)],
        );
        fromBrowser.push(join(folder, `browser-${basename(path)}.rpt`));
        writeFileSync(fromBrowser.at(-1), new Uint8Array(bytes));
        const isSame = readFileSync(native[fromBrowser.length - 1]).equals(new Uint8Array(bytes));
        assert.ok(isSame || backend === "webgpu", `the CPU gives other bytes than the command for ${path}`);
      }
      const inBrowser = (...files) =>
        page.evaluate(
          (both) => engine.compare(...both.map((bytes) => sdk.Template.fromBytes(new Uint8Array(bytes)))),
          files.map((file) => [...readFileSync(file)]),
        );
      const decisions = [];
      for (let a = 0; a < paths.length; a++) {
        for (let b = 0; b < a; b++) {
          const expected = json("compare", native[a], native[b]);
          const results = [
            await inBrowser(fromBrowser[a], fromBrowser[b]),
            await inBrowser(native[a], fromBrowser[b]),
            json("compare", fromBrowser[a], native[b]),
          ];
          for (const { match, cosine } of results) {
            assert.equal(match, expected.match, `${paths[a]} and ${paths[b]}`);
            near(cosine, expected.cosine, 0.04, "cosine");
          }
          near((await inBrowser(native[a], native[b])).score, expected.score, 0.1, "score");
          decisions.push(expected.match);
        }
      }
      return decisions;
    }

    test("synthetic prints give the command's decisions", async () => {
      assert.deepEqual(await agreesWithNative(["1_1", "1_2", "3_1"].map(sample)), [true, false, false]);
    });

    test("real prints of every sensor give the command's decisions", needsData, async () => {
      const decisions = [];
      for (const set of evaluationSets()) {
        const names = readdirSync(set).sort();
        decisions.push(
          ...(await agreesWithNative([names[0], names[1], names.at(-1)].map((name) => join(set, name)))),
        );
      }
      assert.ok(decisions.includes(true) && decisions.includes(false));
    });

    test("a bad file is refused by name and cause, and the engine goes on working", async () => {
      const [blank, text, cut, afterwards] = await page.evaluate(async () => [
        await failure(engine.extract(await file("blank.pgm"))),
        await failure(engine.extract(new File(["not an image"], "notes.txt"))),
        await failure(engine.extract(new File([(await file("1_1.png")).slice(0, 5000)], "cut.png"))),
        await failure(engine.extract(await file("1_1.png"))),
      ]);
      assert.match(blank, /^blank-image: blank.pgm: the image is blank/);
      assert.match(text, /^unsupported-format: notes.txt: not a PNG/);
      assert.match(cut, /^corrupt-image: cut.png: the image cannot be decoded/);
      assert.equal(afterwards, "no failure");
    });

    test("a gallery's other model runs beside the engine's own", async () => {
      const found = await page.evaluate(async () => {
        const earlier = await sdk.createEngine({ backend: "cpu", model: "teacher.safetensors" });
        const original = await earlier.openGallery();
        await original.add("ann", await file("1_1.png"));
        const [best] = await (await engine.openGallery(await original.save())).search(await file("1_2.png"));
        await engine.extract(await file("1_2.png"));
        return best.match;
      });
      assert.ok(found);
    });

    // A fault on the GPU is hidden by the fall back to the CPU.
    test("all of that ran on the chosen backend", async () => {
      assert.equal(await page.evaluate(() => engine.backend), backend);
    });
  });
}

describe("choosing a backend", () => {
  /** The backend that `auto` settles on, and the wasm modules that it fetched. */
  async function auto(page, model) {
    const modules = [];
    page.on("request", (request) => request.url().endsWith(".wasm") && modules.push(basename(request.url())));
    return [
      await page.evaluate(async (model) => (await sdk.createEngine({ model })).backend, model),
      modules,
    ];
  }

  async function withAdapter(info) {
    const page = await open();
    await page.evaluate((info) => void (navigator.gpu.requestAdapter = async () => ({ info })), info);
    return page;
  }

  const paper = "paper/model.safetensors";
  before(() => {
    const options = ["--preset", "paper", "--slim", 32, "--steps", 0, "--device", "cpu"];
    json("train", ...options, "--data", sampleFolder(), "-o", join(site, "paper"));
  });

  test("auto runs a compact model on the CPU whatever the adapter, and loads only that module", async () => {
    for (const model of [undefined, "teacher.safetensors"])
      assert.deepEqual(await auto(await withAdapter({ vendor: "nvidia" }), model), ["cpu", ["cpu.wasm"]]);
  });

  test("for a paper model it takes a hardware adapter, and passes over a software one", async () => {
    assert.deepEqual(await auto(await withAdapter({ vendor: "nvidia" }), paper), ["webgpu", ["webgpu.wasm"]]);
    for (const info of [{ isFallbackAdapter: true }, { description: "llvmpipe (LLVM 15)" }])
      assert.deepEqual(await auto(await withAdapter(info), paper), ["cpu", ["webgpu.wasm"]]);
  });

  test("auto falls back to the CPU when WebGPU does not start", async () => {
    const page = await withAdapter({ vendor: "nvidia" });
    await page.route("**/webgpu.wasm", (route) => route.fulfill({ status: 404 }), { times: 1 });
    assert.deepEqual(await auto(page, paper), ["cpu", ["webgpu.wasm", "webgpu.wasm"]]);
  });

  test("an engine on the CPU's small module opens a gallery of a paper model, in a page and in Node", async () => {
    const gallery = join(site, "paper.rpg");
    json("index", gallery, sample("1_1"), sample("3_1"), "--model", join(site, paper));
    const use = async ([file, print]) => {
      const engine = await (globalThis.sdk ?? (await import("ridgeprint"))).createEngine();
      const before = await engine.extract(new Uint8Array(print));
      const [best] = await (await engine.openGallery(new Uint8Array(file))).search(new Uint8Array(print));
      return [best.id, (await engine.compare(before, new Uint8Array(print))).match, engine.backend];
    };
    const files = [gallery, sample("3_1")].map((path) => [...readFileSync(path)]);
    assert.deepEqual(await use(files), ["3_1", true, "cpu"]);
    assert.deepEqual(await (await open()).evaluate(use, files), ["3_1", true, "cpu"]);
  });

  test("without WebGPU, auto works and asking for it says why not", async () => {
    const page = await open();
    await page.evaluate(() => void delete Navigator.prototype.gpu);
    assert.deepEqual(await auto(page), ["cpu", ["cpu.wasm"]]);
    assert.match(
      await page.evaluate(() => failure(sdk.createEngine({ backend: "webgpu" }))),
      /^backend-unavailable/,
    );
  });
});

test("text in real fonts is refused", async () => {
  const page = await open();
  const results = await page.evaluate(async () => {
    const engine = await sdk.createEngine({ backend: "cpu" });
    const words =
      "Sphinx of black quartz, judge my vow; then pack my box with five dozen liquor jugs. ".repeat(3);
    const results = [];
    for (const face of ["serif", "sans-serif", "monospace"]) {
      for (const size of [9, 14, 20, 28, 40]) {
        const context = new OffscreenCanvas(388, 374).getContext("2d");
        context.font = `${size}px ${face}`;
        for (let line = 1; line < 40; line++)
          context.fillText(words.slice((line * 17) % 80), 0, line * size * 1.15);
        results.push(`${context.font} ${await failure(engine.extract(context.canvas))}`);
      }
    }
    return results;
  });
  for (const result of results) assert.match(result, /no-fingerprint|wrong-dpi/);
});

describe("the engine", () => {
  let page;
  before(async () => {
    page = await open();
    await page.evaluate(async () => void (window.engine = await sdk.createEngine({ backend: "cpu" })));
  });

  test("every form of an image gives one template, even in overlapping calls", async () => {
    const templates = await page.evaluate(async () => {
      const blob = await file("1_1.png");
      const bytes = new Uint8Array(await blob.arrayBuffer());
      const bitmap = await createImageBitmap(blob);
      const { width, height } = bitmap;
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      canvas.getContext("2d").drawImage(bitmap, 0, 0);
      const rgba = canvas.getContext("2d").getImageData(0, 0, width, height);
      const grey = {
        width,
        height,
        pixels: Uint8Array.from(rgba.data.filter((_, index) => index % 4 === 0)),
      };
      const shrunkOnPage = Object.assign(new Image(50, 50), { src: "1_1.png" });
      const view = Uint8Array.from([0, ...bytes]).subarray(1);
      const sources = [
        blob,
        bytes,
        bytes.buffer,
        view,
        bitmap,
        canvas,
        rgba,
        grey,
        shrunkOnPage,
        canvas.toDataURL(),
      ];
      return Promise.all(sources.map(async (source) => (await engine.extract(source)).toBytes().join()));
    });
    assert.equal(templates.length, 10);
    assert.equal(new Set(templates).size, 1);
  });

  test("the threshold moves the decision, and one that is mistyped is refused", async () => {
    const [usual, strict, ...refused] = await page.evaluate(async () => {
      const [a, b] = [
        await engine.extract(await file("1_1.png")),
        await engine.extract(await file("1_2.png")),
      ];
      const wrong = [60, { threshold: "60" }, { threshold: NaN }, { threshold: 0 }];
      return [
        (await engine.compare(a, b)).match,
        (await engine.compare(a, b, { threshold: 1e6 })).match,
        ...(await Promise.all(
          wrong.map(async (options) => (await failure(engine.compare(a, b, options))).split(":")[0]),
        )),
      ];
    });
    assert.deepEqual([usual, strict], [true, false]);
    assert.deepEqual(refused, [
      "invalid-argument",
      "invalid-argument",
      "invalid-threshold",
      "invalid-threshold",
    ]);
  });

  test("regions join many patches of one finger's two pictures, and fewer of two fingers'", async () => {
    const { genuine, impostor, inside } = await page.evaluate(async () => {
      const [a, b, c] = await Promise.all(
        ["1_1", "1_2", "3_1"].map(async (name) => engine.analyse(await file(`${name}.png`))),
      );
      const regions = await engine.regions(a.template, b.template);
      const within = ({ x, y }, { aligned }) => x >= 0 && y >= 0 && x <= aligned.width && y <= aligned.height;
      return {
        genuine: regions.length,
        impostor: (await engine.regions(a.template, c.template)).length,
        inside: regions.every((region) => within(region.a, a) && within(region.b, b)),
      };
    });
    assert.ok(inside && genuine > 30 && impostor < genuine / 2, `${genuine} and ${impostor}`);
  });

  test("regions of a print that matches under its second pose are placed in its aligned picture", async () => {
    const rotated = [...readFileSync(join(ROOT, "tests/fixtures/1_2-rotated.png"))];
    const { regions, expected, size, fromBytes } = await page.evaluate(async (rotated) => {
      // Only the first release's model takes this print's pose wrongly.
      const engine = await sdk.createEngine({ model: "1b16ad7362e27fd51398b2c8cd9fb9b3" });
      const [a, b] = [
        await engine.analyse(await file("1_2.png")),
        await engine.analyse(Uint8Array.from(rotated)),
      ];
      return {
        regions: await engine.regions(a.template, b.template),
        expected: (70 * Math.PI) / 180 + a.radians - b.radians,
        size: [b.aligned.width, b.aligned.height],
        fromBytes: await engine.regions(a.template, sdk.Template.fromBytes(b.template.toBytes())),
      };
    }, rotated);
    const [first, last] = [regions[0], regions.at(-1)];
    const direction = (side) => Math.atan2(last[side].y - first[side].y, last[side].x - first[side].x);
    assert.ok(
      regions.length > 60 && Math.cos(expected) < 0.8,
      `${regions.length} regions, ${expected} radians`,
    );
    assert.ok(Math.cos(direction("b") - direction("a") - expected) > 0.95);
    const inside = regions.filter(
      ({ b, placed }) => placed && [b.x, b.y].every((at, axis) => at > -8 && at < size[axis] + 8),
    );
    assert.ok(inside.length > 0.95 * regions.length);
    assert.deepEqual([fromBytes.length, fromBytes.some(({ placed }) => placed)], [regions.length, false]);
  });

  test("each kind of misuse has its code", async () => {
    const codes = await page.evaluate(async () => {
      const print = await file("1_1.png");
      const damaged = (await engine.extract(print)).toBytes();
      damaged[100] ^= 1;
      const attempts = {
        nothing: () => engine.extract(undefined),
        path: () => engine.extract("1_1.png"),
        shortPixels: () => engine.extract({ width: 300, height: 300, pixels: new Uint8Array(10) }),
        hugePixels: () => engine.extract({ width: 1e5, height: 1e5, pixels: new Uint8Array(10) }),
        dpi: () => engine.extract(print, { dpi: 72 }),
        numbers: () => engine.compare(1, 2),
        damaged: async () => sdk.Template.fromBytes(damaged),
        model: () => sdk.createEngine({ model: print }),
        assets: () => sdk.createEngine({ model: "missing.safetensors" }),
        backend: () => sdk.createEngine({ backend: "cuda" }),
      };
      const results = {};
      for (const [name, attempt] of Object.entries(attempts))
        results[name] = (await failure(attempt())).split(":")[0];
      return results;
    });
    assert.deepEqual(codes, {
      nothing: "invalid-argument",
      path: "invalid-argument",
      shortPixels: "invalid-argument",
      hugePixels: "image-too-large",
      dpi: "invalid-dpi",
      numbers: "invalid-argument",
      damaged: "invalid-template",
      model: "invalid-model",
      assets: "asset-unavailable",
      backend: "invalid-argument",
    });
  });

  test("a wrong assetsUrl is named", async () => {
    assert.match(
      await page.evaluate(() => failure(sdk.createEngine({ assetsUrl: "nowhere" }))),
      /^asset-unavailable: .*nowhere\//,
    );
  });

  test("the wasm module loads whatever type the server calls it", async () => {
    const other = await open();
    const [path, contentType] = [join(site, "sdk/cpu.wasm"), "application/octet-stream"];
    await other.route("**/cpu.wasm", (route) => route.fulfill({ path, contentType }));
    assert.equal(await other.evaluate(() => code(sdk.createEngine())), "no failure");
  });

  test("progress ends at the full size, and dispose ends pending and later calls", async () => {
    const { last, pending, later } = await page.evaluate(async () => {
      let last;
      const own = await sdk.createEngine({ backend: "cpu", onProgress: (progress) => (last = progress) });
      const print = await file("1_1.png");
      const pending = failure(own.extract(print));
      own.dispose();
      return { last, pending: await pending, later: await failure(own.extract(print)) };
    });
    const size =
      readFileSync(join(site, "sdk/cpu.wasm")).length +
      readFileSync(join(site, "sdk/model.safetensors")).length;
    assert.deepEqual(last, { loaded: size, total: size });
    assert.match(pending, /^disposed/);
    assert.match(later, /^disposed/);
  });

  test("it loads from another origin, as from a CDN", async (t) => {
    const cdn = await serve(join(site, "sdk"), { cors: { origin: "*" } });
    t.after(cdn.close);
    const remote = await open({ module: `${cdn.url}index.js` });
    const length = await remote.evaluate(async () =>
      Math.hypot(...(await (await sdk.createEngine()).extract(await file("1_1.png"))).embedding),
    );
    near(length, 1, 1e-5);
  });
});
