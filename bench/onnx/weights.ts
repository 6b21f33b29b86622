// A model file's tensors, as docs/formats.md describes them.

import { readFileSync } from "node:fs";

interface Entry {
  dtype: string;
  data_offsets: [number, number];
}

export class Weights {
  /** The resolution that the network sees. */
  readonly dpi: number;
  readonly #entries: Record<string, Entry | undefined>;
  readonly #data: Uint8Array;

  constructor(path: string) {
    const file = readFileSync(path);
    const start = 8 + Number(file.readBigUInt64LE());
    const header = JSON.parse(file.toString("utf8", 8, start)) as { __metadata__: { ridgeprint: string } };
    this.dpi = (
      JSON.parse(header.__metadata__.ridgeprint) as { preprocessing: { dpi: number } }
    ).preprocessing.dpi;
    this.#entries = header as object as Record<string, Entry>;
    this.#data = file.subarray(start);
  }

  has(name: string): boolean {
    return name in this.#entries;
  }

  values(name: string): Float32Array {
    const entry = this.#entries[name];
    if (!entry) throw new Error(`the model has no tensor ${name}`);
    const { buffer } = new Uint8Array(this.#data.subarray(...entry.data_offsets));
    if (entry.dtype === "F32") return new Float32Array(buffer);
    if (entry.dtype !== "I8")
      throw new Error(`${name} is ${entry.dtype}, which the shipped model does not use`);
    const scales = this.values(`${name}_scale`);
    return Float32Array.from(new Int8Array(buffer), (step, at) => step * (scales[at % scales.length] ?? NaN));
  }
}
