import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { createEngine, fromDigitalPersona, fromMantra, fromSecuGen, RidgeprintError } from "ridgeprint";
import { launch, serve } from "./chromium.ts";
import { bmp, digitalPersona, mantra, secuGen } from "./readers-payloads.ts";
import { DATA, example, needsData, ROOT, sample, scratch } from "./support.ts";

const site = scratch();
let browser, server, engine, print, mate, impostor;

before(async () => {
  [browser, server, engine] = await Promise.all([launch(), serve(site), createEngine()]);
  const page = await browser.newPage();
  const greys = (name) =>
    page.evaluate(
      async (file) => {
        const bitmap = await createImageBitmap(new Blob([new Uint8Array(file)]));
        const { width, height } = bitmap;
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.drawImage(bitmap, 0, 0);
        const { data } = context.getImageData(0, 0, width, height);
        return { width, height, pixels: Uint8Array.from(data.filter((_, at) => at % 4 === 0)) };
      },
      new Uint8Array(readFileSync(sample(name))),
    );
  [print, mate, impostor] = await Promise.all(["1_1", "1_2", "3_1"].map(greys));
});
after(() => Promise.all([browser.close(), server.close(), engine.dispose()]));

async function sameTemplate(source, expected, options) {
  const [a, b] = await Promise.all([engine.extract(source, options), engine.extract(expected)]);
  assert.ok(Buffer.from(a.toBytes()).equals(b.toBytes()), "the templates differ");
}

const dpiOf = async (source, options) => (await engine.analyse(source, options)).dpi;

function failure(code, message) {
  return (error) => {
    assert.ok(error instanceof RidgeprintError, String(error));
    assert.equal(error.code, code);
    assert.match(error.message, message);
    return true;
  };
}

/** Every row twice: 500 dpi across, and 1,000 down. */
function stretched({ width, height, pixels }) {
  const row = (y) => pixels.subarray((y >> 1) * width, ((y >> 1) + 1) * width);
  return {
    width,
    height: 2 * height,
    pixels: Buffer.concat(Array.from({ length: 2 * height }, (_, y) => row(y))),
  };
}

describe("raw sources", () => {
  test("packed pixels give the template of the same pixels unpacked", async () => {
    const nibbles = print.pixels.map((grey) => grey >> 4);
    const pixels = new Uint8Array(nibbles.length / 2).map(
      (_, at) => 16 * nibbles[2 * at] + nibbles[2 * at + 1],
    );
    await sameTemplate({ ...print, pixels, bits: 4 }, { ...print, pixels: nibbles.map((grey) => 17 * grey) });
    const odd = { ...print, width: print.width - 1 };
    const cropped = nibbles.filter((_, at) => at % print.width < odd.width).map((grey) => 17 * grey);
    await sameTemplate({ ...odd, pixels, bits: 4 }, { ...odd, pixels: cropped });
    await assert.rejects(engine.extract({ ...print, pixels }), failure("invalid-argument", /need bits: 4/));
  });

  test("a source's dpi overrides its file's, and a call's overrides both", async () => {
    const file = new Blob([readFileSync(sample("1_1"))]);
    assert.equal(await dpiOf({ ...print, dpi: 512 }), 512);
    assert.equal(await dpiOf({ file }), 500);
    assert.equal(await dpiOf({ file, dpi: 512 }), 512);
    assert.equal(await dpiOf({ file, dpi: 512 }, { dpi: 480 }), 480);
    await sameTemplate({ ...print, dpi: 512, dpiDown: 1000 }, print, { dpi: 500 });
  });

  test("a layout or a dpi that cannot be meant is refused", async () => {
    const refused = (change, ...why) =>
      assert.rejects(engine.extract({ ...print, ...change }), failure(...why));
    await refused({ bits: 16 }, "invalid-argument", /bits must be 8 or 4/);
    await refused({ bits: 4 }, "invalid-argument", /not the 73216 bytes/);
    await refused({ dpi: "1000" }, "invalid-dpi", /as numbers/);
    await refused({ dpiDown: 1000 }, "invalid-dpi", /as numbers/);
    await refused({ dpi: 96 }, "invalid-dpi", /96/);
  });

  test("a minutiae record is answered by asking for an image, where only one will do", async () => {
    const { iso } = await engine.analyse(print);
    await assert.rejects(
      engine.analyse(new File([iso], "staff.iso")),
      failure("unsupported-format", /^staff.iso: .*give an image/),
    );
  });
});

describe("DigitalPersona", () => {
  const adapted = (...args) => fromDigitalPersona(digitalPersona(...args));

  test("Raw and PNG samples give the print's template, from either of the vendor's libraries", async () => {
    const png = readFileSync(sample("1_1")).toString("base64url");
    const pngs = [png, `${png}${"=".repeat(-png.length & 3)}`];
    for (const event of [
      digitalPersona(print),
      ...pngs.map((one) => ({ sampleFormat: 5, samples: [one] })),
    ]) {
      await sameTemplate(fromDigitalPersona(event), print);
      await sameTemplate(fromDigitalPersona({ ...event, samples: JSON.stringify(event.samples) }), print);
    }
  });

  test("light ridges are made dark, and a few trailing bytes dropped", async () => {
    const negative = { ...print, pixels: print.pixels.map((grey) => 255 - grey) };
    assert.ok(Buffer.from(adapted(negative, { format: { uPolarity: 1 } }).pixels).equals(print.pixels));
    await sameTemplate(adapted({ ...print, pixels: Buffer.concat([print.pixels, Buffer.alloc(12)]) }), print);
  });

  test("the stated resolution is used on each axis, and zero is unknown", async () => {
    assert.equal(await dpiOf(adapted(print, { format: { iXdpi: 512, iYdpi: 512 } })), 512);
    assert.equal(await dpiOf(adapted(print, { format: { iXdpi: 0, iYdpi: 0 } })), 500);
    const tall = await engine.extract(adapted(stretched(print), { format: { iYdpi: 1000 } }));
    assert.ok((await engine.compare(tall, await engine.extract(print))).cosine > 0.95);
  });

  test("a sample without a usable image says what to request", () => {
    const request = (why) => failure("unsupported-format", new RegExp(`${why}.*request an image.*PngImage`));
    assert.throws(() => fromDigitalPersona({ sampleFormat: 2, samples: "[]" }), request("own template"));
    assert.throws(() => adapted(print, { header: { Type: 2 } }), request("own template"));
    assert.throws(() => adapted(print, { header: { Encryption: 1 } }), request("encrypted"));
    assert.throws(() => adapted(print, { image: { Compression: 1 } }), request("compression"));
    assert.throws(() => adapted(print, { format: { uBPP: 16 } }), request("8-bit grey"));
    assert.throws(() => adapted(print, { format: { iWidth: 350 } }), request("more bytes than pixels"));
    assert.throws(() => adapted(print, { format: { iWidth: 1e9 } }), failure("corrupt-image", /short/));
  });
});

describe("SecuGen and Mantra", () => {
  test("a reply gives the print's template, parsed, as text or wrapped", async () => {
    const file = bmp(print);
    const sources = [
      ...[secuGen(file), JSON.stringify(secuGen(file))].map(fromSecuGen),
      ...[JSON.stringify(mantra(file, { ErrorCode: 0 })), { httpStaus: true, data: mantra(file) }].map(
        fromMantra,
      ),
    ];
    for (const source of sources) await sameTemplate(source, print);
  });

  test("a reply's resolution is used, as a number or as text", async () => {
    assert.equal(await dpiOf(fromSecuGen(secuGen(bmp(print), { ImageDPI: 512 }))), 512);
    assert.equal(await dpiOf(fromMantra(mantra(bmp(print), { Resolution: "512" }))), 512);
  });

  test("a reply with only a template says to request an image", () => {
    const none = Buffer.alloc(0);
    const request = (pattern) => failure("unsupported-format", pattern);
    assert.throws(() => fromSecuGen(secuGen(none)), request(/own template.*request an image.*BMPBase64/));
    assert.throws(() => fromMantra(mantra(none)), request(/own template.*request an image.*BitmapData/));
    assert.throws(() => fromMantra('<?xml version="1.0"?><PidData></PidData>'), request(/Aadhaar/));
  });
});

test("each vendor's WSQ payload gives the file's template", needsData, async () => {
  const wsq = readFileSync(join(DATA, "formats/rolled.wsq"));
  const [none, text] = [Buffer.alloc(0), wsq.toString("base64")];
  const event = digitalPersona({ ...print, pixels: wsq }, { image: { Compression: 2 } });
  await sameTemplate(fromDigitalPersona({ ...event, sampleFormat: 3 }), wsq);
  await sameTemplate(fromSecuGen(secuGen(none, { WSQImage: text })), wsq);
  await sameTemplate(fromMantra(mantra(none, { WsqImage: text })), wsq);
});

test("a device's error is reported, even beside an image", () => {
  const reported = (attempt, message) => assert.throws(attempt, failure("reader-failed", message));
  const timeout = { ErrorCode: "-1140", ErrorDescription: "Timeout" };
  reported(() => fromSecuGen(secuGen(bmp(print), { ErrorCode: 54 })), /error 54 \(no finger came in time\)/);
  reported(() => fromMantra(mantra(bmp(print), timeout)), /error -1140 \(Timeout\)/);
  reported(() => fromMantra({ httpStaus: false, err: "Service Unavailable" }), /Service Unavailable/);
  reported(() => fromDigitalPersona({ deviceId: "reader", error: 7 }), /error 7/);
});

test("any field of any type gives an image or a short, coded error", () => {
  const tiny = { width: 4, height: 4, pixels: Buffer.alloc(16) };
  const oddities = [
    undefined,
    null,
    true,
    -1,
    1.5,
    1e30,
    NaN,
    "",
    "%".repeat(1000),
    "null",
    "[]",
    [],
    [null],
    {},
  ];
  const { keys } = Object;
  const format = ["iWidth", "iHeight", "iXdpi", "iYdpi", "uBPP", "uPlanes", "uImageType", "uPolarity"];
  let refused = 0;
  for (const odd of oddities) {
    const attempts = [
      ...[fromDigitalPersona, fromSecuGen, fromMantra].map((adapter) => () => adapter(odd)),
      ...keys(secuGen(bmp(tiny))).map((key) => () => fromSecuGen(secuGen(bmp(tiny), { [key]: odd }))),
      ...keys(mantra(bmp(tiny))).map((key) => () => fromMantra(mantra(bmp(tiny), { [key]: odd }))),
      ...keys(digitalPersona(tiny)).map(
        (key) => () => fromDigitalPersona({ ...digitalPersona(tiny), [key]: odd }),
      ),
      ...["Format", "Compression", "Data", "Type", "Encryption", ...format].map((key) => () => {
        const change = { [key]: odd };
        return fromDigitalPersona(digitalPersona(tiny, { header: change, format: change, image: change }));
      }),
    ];
    for (const attempt of attempts) {
      let source;
      try {
        source = attempt();
      } catch (error) {
        assert.ok(error instanceof RidgeprintError && error.message.length < 250, String(error));
        refused++;
        continue;
      }
      assert.ok((source.file ?? source.pixels) instanceof Uint8Array);
    }
  }
  assert.ok(refused > 10 * oddities.length);
});

test("the manual's example goes from capture events to verdicts", async () => {
  const imports = { ridgeprint: "./sdk/index.js", "@digitalpersona/devices": "./devices.js" };
  const files = {
    "index.html": `<!doctype html><output></output><script type="importmap">${JSON.stringify({ imports })}</script>
      <script type="module">${example("docs/readers.md", "js")}</script>`,
    "devices.js": `export const SampleFormat = { Raw: 1 };
      export class FingerprintReader {
        handlers = {};
        on(name, handler) { this.handlers[name] = handler; }
        async startAcquisition(format) { if (format === 1) window.touch = this.handlers.SamplesAcquired; }
      }`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(site, name), text);
  cpSync(join(ROOT, "wasm-sdk/dist"), join(site, "sdk"), { recursive: true });
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.waitForFunction("window.touch");
  const touch = async (event) => {
    await page.evaluate((event) => window.touch(event), event);
    return page.locator("output").textContent();
  };
  assert.match(await touch(digitalPersona(print)), /^Enrolled/);
  assert.equal(await touch(digitalPersona(mate)), "Same finger");
  assert.equal(await touch(digitalPersona(impostor)), "No match");
  assert.match(await touch({ sampleFormat: 2, samples: [] }), /request an image/);
});
