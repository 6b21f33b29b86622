// The engine's own model, and the others that vaults and galleries bring.

import { Engine } from "#bindings";
import type { Backend } from "../types.js";
import { state } from "./state.js";

const engines = new Map<string, Engine>();
let onGpu = false;

export function useBackend(backend: Backend): void {
  onGpu = backend === "webgpu";
}

/** The first model to be added is always a `compact` one, and so can serve as a `paper` model's detector. */
function load(file: Uint8Array): Promise<Engine> {
  return Engine.load(file, state.models.values().next().value, onGpu);
}

/** Of two files with one identity, which differ only in calibration, the first is kept. */
export async function addModel(file: Uint8Array<ArrayBuffer>): Promise<string> {
  const engine = await load(file);
  const model = engine.model();
  if (state.models.has(model)) {
    engine.free();
  } else {
    state.models.set(model, file);
    keep(model, engine);
  }
  return model;
}

function keep(model: string, engine: Engine): Engine {
  if (state.finder) engine.loadFinder(state.finder);
  engines.set(model, engine);
  return engine;
}

/** A file that is not a finder's is refused by `model`'s engine, and not kept. */
export async function addFinder(model: string, file: Uint8Array): Promise<void> {
  (await engineOf(model)).loadFinder(file);
  state.finder = file;
  for (const engine of engines.values()) engine.loadFinder(file);
}

export function modelFile(model: string): Uint8Array<ArrayBuffer> {
  const file = state.models.get(model);
  if (!file) throw new Error(`model ${model} was never added`);
  return file;
}

export async function engineOf(model: string): Promise<Engine> {
  return engines.get(model) ?? keep(model, await load(modelFile(model)));
}
