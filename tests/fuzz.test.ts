// Seeded damage to what the package parses. The library's tests do the same to its file formats.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  createEngine,
  fromDigitalPersona,
  fromMantra,
  fromSecuGen,
  RidgeprintError,
  Template,
} from "ridgeprint";
import { edited } from "./crowd.ts";
import { bmp, digitalPersona, mantra, secuGen } from "./readers-payloads.ts";
import { DATA, needsData, ROOT, sample } from "./support.ts";

let state = 1;
const below = (count) => (state = (state * 48271) % 2147483647) % count;
const pick = (items) => items[below(items.length)];

const engine = await createEngine();
after(() => engine.dispose());

/** Any result will do, and any error that is the package's own and blames the input. */
async function survives(work) {
  try {
    await work();
  } catch (error) {
    assert.ok(error instanceof RidgeprintError && error.code !== "internal", String(error.stack));
  }
}

const ODD_VALUES = [null, undefined, -1, 0, 1e12, 0.5, NaN, "", "=", "{", "AAAA", true, [], [null], {}];

/** `value` with one part, at any depth, replaced or cut. */
function damaged(value) {
  if (typeof value === "string" && below(2)) {
    const at = below(value.length + 1);
    return value.slice(0, at) + pick(["", "!", "A", "-_"]) + value.slice(pick([at + 1, value.length]));
  }
  if (typeof value !== "object" || !value || !below(8)) return pick(ODD_VALUES);
  const key = pick(Object.keys(value));
  return Object.assign(structuredClone(value), { [key]: damaged(value[key]) });
}

function withNoise(file, from, to) {
  const bytes = Buffer.from(file);
  for (let count = 1 + below(3); count > 0; count--) bytes[from + below(to - from)] = below(256);
  return bytes;
}

test("a damaged payload from any reader gives a coded error", async () => {
  const image = { width: 8, height: 8, pixels: new Uint8Array(64) };
  const inner = () => ({ [pick(["iWidth", "iXdpi", "iYdpi", "uBPP", "uPolarity"])]: pick(ODD_VALUES) });
  for (let round = 0; round < 500; round++) {
    await survives(() => engine.extract(fromDigitalPersona(damaged(digitalPersona(image)))));
    await survives(() => engine.extract(fromDigitalPersona(digitalPersona(image, { format: inner() }))));
    await survives(() => engine.extract(fromSecuGen(damaged(secuGen(bmp(image))))));
    await survives(() => engine.extract(fromMantra(damaged(mantra(bmp(image))))));
  }
});

test("the templates that Rust refuses are refused here, for the same causes", () => {
  const fixture = (name) => readFileSync(join(ROOT, "tests/fixtures", name));
  for (const { name, length, edits, message } of JSON.parse(fixture("invalid-templates.json"))) {
    const edit = (bytes) => edits.forEach(({ at, hex }) => bytes.write(hex, at, "hex"));
    const bytes = edited(fixture("template.rpt"), edit);
    edit(bytes);
    const refusal = { code: "invalid-template", message: new RegExp(message) };
    assert.throws(() => Template.fromBytes(Buffer.concat([bytes], length)), refusal, name);
  }
});

test("a model with a damaged description is refused or works", async () => {
  const model = readFileSync(join(ROOT, "shared/models/student.safetensors"));
  const start = model.indexOf("format_version");
  const digits = [...model.toString("latin1", start, model.indexOf("calibration")).matchAll(/\d/g)];
  for (let round = 0; round < 12; round++) {
    const changed = Buffer.from(model);
    changed.write(pick([..."0179-"]), start + pick(digits).index);
    await survives(async () => {
      const other = await createEngine({ model: changed });
      await other.extract(readFileSync(sample("1_1"))).finally(() => other.dispose());
    });
  }
});

test("a WSQ file with damaged tables gives a coded error", needsData, async () => {
  const file = readFileSync(join(DATA, "formats/rolled.wsq"));
  for (let round = 0; round < 40; round++) await survives(() => engine.extract(withNoise(file, 2, 900)));
});
