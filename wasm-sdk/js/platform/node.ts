import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { describe, misuse } from "../errors.js";
import type { Reply } from "../protocol.js";
import type { Platform } from "./platform.js";

export const platform: Platform = {
  gpu: () => Promise.resolve(undefined),

  fetch: async (url, signal) =>
    url.protocol === "file:" ? new Response(await readFile(url)) : fetch(url, { signal: signal ?? null }),

  resolve: (address) =>
    address instanceof URL || /^\w\w+:/.test(address) ? new URL(address) : pathToFileURL(address),

  galleryFile(name) {
    if (typeof name === "string" && name !== "") return resolve(name);
    throw misuse("give the path of the gallery's file as a string");
  },

  startWorker(build, _assetsUrl, events) {
    const script =
      build === "cpu"
        ? new URL("./worker-node.js", import.meta.url)
        : new URL("./worker-node-paper.js", import.meta.url);
    // The parent's flags, such as --input-type, may not suit a worker.
    const worker = new Worker(script, { execArgv: [] });
    worker.on("message", (reply: Reply) => events.onReply(reply));
    worker.on("error", (error) => events.onCrash(describe(error)));
    return {
      post: (request, transfer) => worker.postMessage(request, transfer),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  },
};
