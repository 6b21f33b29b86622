// What passes between the engine and its worker.

import type { Failure } from "./errors.js";
import type { Comparison, Findings } from "./types.js";

/** An image as bytes. A file states its own size, so it has zeros there. */
export interface EncodedImage {
  encoding: "file" | "grey" | "packed" | "rgba";
  bytes: Uint8Array;
  width: number;
  height: number;
  dpi?: number | undefined;
  /** The resolution down a column, where it is not `dpi`. */
  dpiDown?: number | undefined;
}

export interface Stages extends Findings {
  template: Uint8Array;
}

export interface Methods {
  /** Resolves to the model's identity. */
  load(wasm: Uint8Array, model: Uint8Array): Promise<string>;
  analyse(image: EncodedImage): Promise<Stages>;
  compare(a: Uint8Array, b: Uint8Array, threshold: number | undefined): Promise<Comparison>;
}

export type Call = { [M in keyof Methods]: { method: M; args: Parameters<Methods[M]> } }[keyof Methods];

export type Request = Call & { id: number };

export type Reply = { id: number; result: unknown } | { id: number; failure: Failure };
