// The site that the benchmarks' pages come from.

import { createReadStream, readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const DIST = join(ROOT, "wasm-sdk/dist");

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** Isolation makes the page's clock tick in 5 µs instead of 100. The tests' server cannot send headers. */
const HEADERS = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
  "cache-control": "max-age=86400",
};

export class Site {
  /** Requests that the browser's cache did not answer. */
  requests = 0;
  readonly #files = new Map<string, string | Uint8Array>();
  readonly #server = createServer(({ url = "" }, response) => {
    const file = this.#files.get(url);
    if (file === undefined) return void response.writeHead(404).end();
    this.requests++;
    response.writeHead(200, {
      ...HEADERS,
      "content-type": TYPES[extname(url)] ?? "application/octet-stream",
      "content-length": typeof file === "string" ? statSync(file).size : file.length,
    });
    if (typeof file === "string") createReadStream(file).pipe(response);
    else response.end(file);
  });

  /** Serves the file at a path, or these bytes, and gives the address. */
  add(file: string | Uint8Array, address = `/inputs/${String(this.#files.size)}`): string {
    if (typeof file === "string") statSync(file);
    this.#files.set(address, file);
    return address;
  }

  addFolder(folder: string, address: string): void {
    for (const name of readdirSync(folder)) this.add(join(folder, name), `${address}/${name}`);
  }

  /** Gives its origin. */
  async start(): Promise<string> {
    await new Promise<void>((listening) => this.#server.listen(0, "127.0.0.1", listening));
    return `http://127.0.0.1:${String((this.#server.address() as AddressInfo).port)}`;
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
