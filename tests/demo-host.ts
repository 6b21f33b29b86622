// A host for the built demo, which a test can make fail or give another build.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { ROOT } from "./support.ts";

export const SITE = join(ROOT, "web-demo/dist");

const FOLDER = "/demo/";
const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export const FAULTS = {
  "is gone": (response) => response.destroy(),
  "answers 503": (response) => response.writeHead(503, { "content-type": "text/html" }).end("Unavailable"),
  hangs: () => undefined,
  "hangs after its headers": (response) =>
    response.writeHead(200, { "content-type": "text/html" }).write("<p>"),
};

/** Unless `offline` is set, it has no service worker, which would copy the site for every test. */
export async function startHost({ offline = false } = {}) {
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, host.url).pathname.replace(FOLDER, "") || "index.html";
    const fault = host.fault?.(name);
    if (fault) return fault(response);
    const file = await readFile(join(SITE, name)).catch(() => undefined);
    if (!file || (name === "offline.js" && !offline)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(host.edit && /\.(html|js)$/.test(name) ? host.edit(String(file)) : file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = {
    url: `http://127.0.0.1:${server.address().port}${FOLDER}`,
    /** Gives one of `FAULTS`, or nothing, for a file's name. */
    fault: undefined,
    /** Rewrites the page and the scripts. */
    edit: undefined,
    close: () => server.close().closeAllConnections(),
  };
  return host;
}
