// The engine's own model, and the others that vaults and galleries bring.

import { Engine } from "#bindings";
import { state } from "./state.js";

const engines = new Map<string, Engine>();

/** The first model to be added is always a `compact` one, and so can serve as a `paper` model's detector. */
function load(file: Uint8Array): Promise<Engine> {
  return Engine.load(file, state.models.values().next().value);
}

/** Of two files with one identity, which differ only in calibration, the first is kept. */
export async function addModel(file: Uint8Array<ArrayBuffer>): Promise<string> {
  const engine = await load(file);
  const model = engine.model();
  if (state.models.has(model)) {
    engine.free();
  } else {
    state.models.set(model, file);
    engines.set(model, engine);
  }
  return model;
}

export function modelFile(model: string): Uint8Array<ArrayBuffer> {
  const file = state.models.get(model);
  if (!file) throw new Error(`model ${model} was never added`);
  return file;
}

export async function engineOf(model: string): Promise<Engine> {
  const engine = engines.get(model) ?? (await load(modelFile(model)));
  engines.set(model, engine);
  return engine;
}
