// Assembles dist/ from the TypeScript, the two wasm builds in pkg/, and the shipped weights.

import { cp, rm } from "node:fs/promises";
import { build, type Plugin } from "esbuild";

/** A second copy of the main entry would have classes of its own, for which `instanceof` fails. */
const leaveMainEntryOut: Plugin = {
  name: "leave the main entry out",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\.\.\/index\.js$/ }, () => ({ path: "./index.js", external: true })),
};

async function bundle(
  entry: string,
  output: string,
  platform: "browser" | "node",
  module = "cpu",
): Promise<void> {
  const isWorker = entry.startsWith("worker");
  await build({
    entryPoints: [`js/${entry}.ts`],
    outfile: `dist/${output}.js`,
    bundle: true,
    format: "esm",
    target: "es2022",
    platform,
    minify: isWorker,
    plugins: entry.startsWith("capture") ? [leaveMainEntryOut] : [],
    // The bindings name a default wasm file that is never used, and an app's bundler would look for it.
    define: isWorker ? { "import.meta.url": "undefined" } : {},
    tsconfigRaw: {
      compilerOptions: {
        paths: {
          "#platform": [`./js/platform/${platform}.ts`],
          "#named-file": [`./js/worker/${platform === "node" ? "disk" : "private"}-file.ts`],
          "#bindings": [`./pkg/${module}/bindings.js`],
        },
      },
    },
  });
}

await rm("dist", { recursive: true, force: true });
await Promise.all([
  bundle("index", "index", "browser"),
  bundle("index", "node", "node"),
  bundle("capture/index", "capture", "browser"),
  bundle("worker/browser", "worker-cpu", "browser"),
  bundle("worker/browser", "worker-webgpu", "browser", "webgpu"),
  bundle("worker/node", "worker-node", "node"),
  bundle("worker/node", "worker-node-paper", "node", "webgpu"),
  cp("pkg/cpu/bindings_bg.wasm", "dist/cpu.wasm"),
  cp("pkg/decoders.wasm", "dist/decoders.wasm"),
  cp("pkg/webgpu/bindings_bg.wasm", "dist/webgpu.wasm"),
  cp("../shared/models/student.safetensors", "dist/model.safetensors"),
  cp("../shared/models/first.safetensors", "dist/model-0.1.0.safetensors"),
  cp("../shared/models/finder.safetensors", "dist/finder.safetensors"),
  ...["LICENSE-APACHE", "LICENSE-MIT"].map((name) => cp(`../${name}`, `dist/${name}`)),
]);
