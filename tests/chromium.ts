// A real Chromium, and a server on this computer for it to visit.

import { spawnSync } from "node:child_process";
import { context, type ServeOptions } from "esbuild";
import { type Browser, chromium } from "playwright-core";

/** The browser that an environment variable names, or else the first of `names` on the PATH. */
export function executable(variable: string, ...names: string[]): string {
  const chosen = process.env[variable];
  for (const name of chosen ? [chosen] : names) {
    const path = spawnSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).stdout.trim();
    if (path) return path;
  }
  throw new Error(`install ${names.join(" or ")}, or set ${variable} to its path`);
}

/** With `webgpu` it has an adapter, which is a software one where there is no GPU. `camera` is a video to play as one. */
export function launch({ webgpu = false, camera = "" } = {}): Promise<Browser> {
  const executablePath = executable("CHROMIUM", "chromium");
  const args = webgpu ? ["--enable-unsafe-webgpu"] : [];
  if (camera) args.push("--use-fake-device-for-media-stream", `--use-file-for-fake-video-capture=${camera}`);
  return chromium.launch({ executablePath, args });
}

export async function serve(
  folder: string,
  options: ServeOptions = {},
): Promise<{ url: string; close(): Promise<void> }> {
  const server = await context({});
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0, ...options });
  return { url: `http://127.0.0.1:${port}/`, close: () => server.dispose() };
}
