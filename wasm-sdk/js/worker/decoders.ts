// The decoders of all formats but PNG and BMP, which are in a module of their own.

import { describe } from "../errors.js";
import { state } from "./state.js";

/** decoders/src/lib.rs. */
interface Exports {
  memory: WebAssembly.Memory;
  inbox(length: number): number;
  decode(): number;
}

/** `Decoded` in src/input.rs. */
interface Decoded {
  numbers: number[];
  bytes: Uint8Array;
}

const CORRUPT = 3;

export function addDecoders(module: WebAssembly.Module): void {
  state.decoders = module;
}

/** Nothing, until the page has fetched them. */
export function decodeElsewhere(file: Uint8Array): Decoded | undefined {
  if (!state.decoders) return undefined;
  try {
    const wasm = new WebAssembly.Instance(state.decoders).exports as unknown as Exports;
    const inbox = wasm.inbox(file.length) >>> 0;
    new Uint8Array(wasm.memory.buffer).set(file, inbox);
    const result = wasm.decode() >>> 0;
    const [address, length, ...numbers] = new Uint32Array(wasm.memory.buffer, result, 8);
    return { numbers, bytes: new Uint8Array(wasm.memory.buffer, address, length) };
  } catch (trap) {
    const bytes = new TextEncoder().encode(`its decoder stopped: ${describe(trap)}`);
    return { numbers: new Array<number>(6).fill(CORRUPT), bytes };
  }
}
