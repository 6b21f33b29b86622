import type { WorkerState } from "../protocol.js";

/** Each object in wasm memory is built from this when it is first needed. */
export const state: WorkerState = {
  models: new Map(),
  finder: undefined,
  decoders: undefined,
  galleries: new Map(),
  indexes: new Map(),
};
