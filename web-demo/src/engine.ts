// The one engine that the pages share.

import { type Backend, createEngine } from "ridgeprint";
import { make, part, showTrouble } from "./dom.js";
import { messageOf } from "./words.js";

export const BACKEND_NAMES = { webgpu: "WebGPU", cpu: "the CPU" };

/** What a call gave, and the milliseconds that it took. */
export async function timed<T>(call: () => Promise<T>): Promise<[T, number]> {
  const started = performance.now();
  return [await call(), performance.now() - started];
}

const status = part(document, "#engine");

export const startup = timed(() =>
  createEngine({
    backend: (new URLSearchParams(location.search).get("backend") ?? "auto") as Backend,
    assetsUrl: "ridgeprint/",
    onProgress: ({ loaded }) => (status.textContent = `Loading the model… ${(loaded / 1e6).toFixed(1)} MB`),
  }),
);

export const ready = startup.then(([engine]) => engine);

ready.then(
  ({ backend }) => (status.textContent = `Running on ${BACKEND_NAMES[backend]}, in this tab.`),
  (error: unknown) => {
    status.textContent = "The model is not loaded.";
    const retry = make("a", { href: location.pathname }, "Start again with the defaults");
    showTrouble(`Ridgeprint could not start: ${messageOf(error)}. `, retry);
  },
);
