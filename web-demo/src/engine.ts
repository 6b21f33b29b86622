// The one engine that the pages share.

import { type Backend, createEngine, type Engine, type EngineOptions } from "ridgeprint";
import { addressOf } from "./address.js";
import { make, part } from "./dom.js";
import { messageOf } from "./failures.js";

export const BACKEND_NAMES = { webgpu: "WebGPU", cpu: "the CPU" };

/** What a call gave, and the milliseconds that it took. */
export async function timed<T>(call: () => Promise<T>): Promise<[T, number]> {
  const started = performance.now();
  return [await call(), performance.now() - started];
}

export function startEngine(options: EngineOptions): Promise<[Engine, number]> {
  return timed(() => createEngine({ ...options, assetsUrl: addressOf("ridgeprint/") }));
}

const status = part(document, "#engine");
const asked = new URLSearchParams(location.search).get("backend") ?? "";

export const startup = startEngine({
  backend: Object.hasOwn(BACKEND_NAMES, asked) ? (asked as Backend) : "auto",
  onProgress: ({ loaded }) => (status.textContent = `Loading the model… ${(loaded / 1e6).toFixed(1)} MB`),
});

export const ready = startup.then(([engine]) => engine);

ready.then(
  ({ backend }) => (status.textContent = `Running on ${BACKEND_NAMES[backend]}, in this tab.`),
  (error: unknown) => {
    status.textContent = "The model is not loaded.";
    const retry = make("a", { href: location.pathname }, "Start again");
    part(document, "#failure").append(`Ridgeprint could not start: ${messageOf(error)}. `, retry);
  },
);
