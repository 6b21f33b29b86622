// Serves the built demo on this computer alone: `tsx serve.ts [port]`.

import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const server = await context({});
const { port } = await server.serve({
  servedir: fileURLToPath(new URL("dist", import.meta.url)),
  host: "127.0.0.1",
  port: Number(process.argv[2] ?? 8000),
});
console.log(`The demo is at http://localhost:${String(port)}/`);
