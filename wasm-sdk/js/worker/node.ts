import { parentPort } from "node:worker_threads";
import { describe } from "../errors.js";
import type { Request } from "../protocol.js";
import { Service } from "./service.js";

const service = new Service((reply, transfer) => parentPort?.postMessage(reply, transfer));

parentPort?.on("message", (request: Request) => service.serve(request));

// A trap in an async Rust function rejects no promise. It arrives here.
process.on("uncaughtException", (error) => service.crash(describe(error)));
