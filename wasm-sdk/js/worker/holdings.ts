import type { Holdings } from "../protocol.js";

/** Each object in wasm memory is built from this when it is first needed. */
export const holdings: Holdings = { models: new Map(), galleries: new Map(), indexes: new Map() };
