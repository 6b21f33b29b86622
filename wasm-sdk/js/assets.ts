// Where the package's files are. Each URL is spelled out so that bundlers find and copy the file.

const BESIDE_THIS_MODULE = {
  "model.safetensors": () => new URL("./model.safetensors", import.meta.url),
  "model-0.1.0.safetensors": () => new URL("./model-0.1.0.safetensors", import.meta.url),
  "finder.safetensors": () => new URL("./finder.safetensors", import.meta.url),
  "decoders.wasm": () => new URL("./decoders.wasm", import.meta.url),
  "cpu.wasm": () => new URL("./cpu.wasm", import.meta.url),
  "webgpu.wasm": () => new URL("./webgpu.wasm", import.meta.url),
  "worker-cpu.js": () => new URL("./worker-cpu.js", import.meta.url),
  "worker-webgpu.js": () => new URL("./worker-webgpu.js", import.meta.url),
};

export type Asset = keyof typeof BESIDE_THIS_MODULE;

export function assetUrl(name: Asset, folder: URL | undefined): URL {
  if (!folder) return afterBundling(BESIDE_THIS_MODULE[name]());
  const url = new URL(folder);
  url.pathname = url.pathname.replace(/\/?$/, `/${name}`);
  return url;
}

function afterBundling({ href }: URL): URL {
  // Before version 8, Vite's dev server moves this module to its cache, and leaves the files behind.
  const address = href.replace("/node_modules/.vite/deps/", "/node_modules/ridgeprint/dist/");
  // Next.js puts in the URL's place an imitation, which holds only a path.
  return new URL(address, typeof location === "undefined" ? undefined : location.href);
}
