// The package's own wasm module on the page's thread, without the worker, which is how the baselines are run.

import start, { Engine } from "../../wasm-sdk/pkg/cpu/bindings.js";
import { bytesAt } from "./prints.ts";

export async function bareEngine(
  model = "/sdk/model.safetensors",
): Promise<{ bare: Engine; memory: WebAssembly.Memory }> {
  const { memory } = await start({ module_or_path: "/sdk/cpu.wasm" });
  return { bare: await Engine.load(await bytesAt(model), undefined, false), memory };
}

export function encodedFile(bytes: Uint8Array): object {
  return { encoding: "file", bytes, width: 0, height: 0 };
}
