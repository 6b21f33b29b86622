import { parentPort } from "node:worker_threads";
import type { Request } from "../protocol.js";
import { serve } from "./service.js";

parentPort?.on("message", (request: Request) => serve(request, (reply) => parentPort?.postMessage(reply)));
