// Many people, made cheaply from one sample.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createEngine } from "ridgeprint";
import { ROOT } from "./site.ts";

/** tests/crowd.ts, which has no types. */
interface Crowds {
  crowd(template: Uint8Array, count: number): Buffer[];
  vaultExport(entries: [string, Buffer[]][], passphrase: string): Buffer;
}

const crowds = (await import(pathToFileURL(join(ROOT, "tests/crowd.ts")).href)) as Crowds;

export async function crowdOf(count: number): Promise<Buffer[]> {
  const engine = await createEngine();
  const impostor = await engine.extract(readFileSync(join(ROOT, "web-demo/public/samples/3_1.png")));
  engine.dispose();
  return crowds.crowd(impostor.toBytes(), count);
}

export function crowdExport(templates: Buffer[], passphrase: string): Buffer {
  return crowds.vaultExport(
    templates.map((template, index) => [String(index), [template]]),
    passphrase,
  );
}
