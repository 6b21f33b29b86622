// Assembles dist/, a static site, from src/, public/ and the built package.

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { sep } from "node:path";
import { build } from "esbuild";

const ASSETS = [
  "cpu.wasm",
  "decoders.wasm",
  "webgpu.wasm",
  "worker-cpu.js",
  "worker-webgpu.js",
  "model.safetensors",
  "finder.safetensors",
];

const absWorkingDir = import.meta.dirname;
process.chdir(absWorkingDir);
rmSync("dist", { recursive: true, force: true });
cpSync("public", "dist", { recursive: true });
for (const name of ASSETS) cpSync(`../wasm-sdk/dist/${name}`, `dist/ridgeprint/${name}`);

const source = (name: string): string => readFileSync(`src/${name}`, "utf8");
const page = source("index.html").replaceAll(/<!-- include (\S+) -->/g, (_, name: string) => source(name));
writeFileSync("dist/index.html", page);
await build({
  absWorkingDir,
  entryPoints: ["src/main.ts", "src/style.css"],
  bundle: true,
  format: "esm",
  outdir: "dist",
});

// WebGPU's module is many times the rest of the site. Without it, the engine falls back to the CPU.
const kept = readdirSync("dist", { recursive: true, encoding: "utf8" })
  .filter((name) => statSync(`dist/${name}`).isFile() && !name.includes("webgpu"))
  .map((name) => name.replaceAll(sep, "/"))
  .sort();
const hash = kept.reduce((hash, name) => hash.update(readFileSync(`dist/${name}`)), createHash("sha256"));
const identity = hash.digest("hex").slice(0, 16);
writeFileSync("dist/index.html", page.replaceAll("?build", `?build=${identity}`));
await build({
  absWorkingDir,
  entryPoints: ["offline/worker.ts"],
  outfile: "dist/offline.js",
  bundle: true,
  define: { FILES: JSON.stringify(kept), BUILD: JSON.stringify(identity) },
});
