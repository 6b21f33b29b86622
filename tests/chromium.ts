// A real Chromium, and a server on this computer for it to visit.

import { execFileSync } from "node:child_process";
import { context, type ServeOptions } from "esbuild";
import { type Browser, chromium } from "playwright-core";

/** With `webgpu` it has an adapter, which is a software one where there is no GPU. */
export function launch({ webgpu = false } = {}): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], {
    encoding: "utf8",
  }).trim();
  return chromium.launch({ executablePath, args: webgpu ? ["--enable-unsafe-webgpu"] : [] });
}

export async function serve(
  folder: string,
  options: ServeOptions = {},
): Promise<{ url: string; close(): Promise<void> }> {
  const server = await context({});
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0, ...options });
  return { url: `http://127.0.0.1:${port}/`, close: () => server.dispose() };
}
