import { platform } from "#platform";
import { assetUrl } from "./assets.js";
import type { Downloads } from "./download.js";
import { RidgeprintError } from "./errors.js";
import type { WorkerHandle } from "./platform/platform.js";
import type { Crash, Methods, Reply, Result } from "./protocol.js";
import type { Backend } from "./types.js";

/** A call, and who waits for it. */
export interface Job {
  method: keyof Methods;
  args: unknown[];
  /** Buffers among `args` that move to the worker. A job that has some can be sent only once. */
  transfer: ArrayBuffer[];
  resolve(result: unknown): void;
  reject(error: RidgeprintError): void;
}

/** One of the two wasm modules. Only the larger has burn, which WebGPU and `paper` models need. */
export type Build = "cpu" | "webgpu";

/** One worker, from its start to its end. */
export class Link {
  readonly backend: Backend;
  readonly build: Build;
  readonly assetsUrl: URL | undefined;
  /** Called when the last job that was sent is answered. */
  onIdle: (() => void) | undefined;
  /** Takes over the unanswered jobs of a worker that crashed. Without it, they fail. */
  onCrash: ((crash: Crash, unanswered: Map<number, Job>) => void) | undefined;
  readonly #worker: WorkerHandle;
  #unanswered = new Map<number, Job>();
  #nextId = 0;
  #closed: RidgeprintError | undefined;

  constructor(backend: Backend, assetsUrl: URL | undefined, needsPaper: boolean) {
    this.backend = backend;
    this.build = needsPaper ? "webgpu" : backend;
    this.assetsUrl = assetsUrl;
    this.#worker = platform.startWorker(this.build, assetsUrl, {
      onReply: (reply) => this.#receive(reply),
      onCrash: (cause) => this.#receive({ crash: { cause, during: undefined, state: undefined } }),
    });
  }

  get idle(): boolean {
    return this.#unanswered.size === 0;
  }

  /** Fetches its wasm module, and starts it. */
  async start(downloads: Downloads): Promise<WebAssembly.Module> {
    const module = await downloads.module(assetUrl(`${this.build}.wasm`, this.assetsUrl));
    await this.call("start", [module, this.backend]);
    return module;
  }

  call<M extends keyof Methods>(
    method: M,
    args: Parameters<Methods[M]>,
    transfer: ArrayBuffer[] = [],
  ): Promise<Result<M>> {
    return new Promise((resolve, reject) => this.send({ method, args, transfer, resolve, reject }));
  }

  send(job: Job): void {
    if (this.#closed) {
      job.reject(this.#closed);
      return;
    }
    const id = this.#nextId++;
    this.#worker.post({ id, method: job.method, args: job.args }, job.transfer);
    this.#unanswered.set(id, job);
    this.#worker.setBusy(true);
  }

  /** Ends the worker. Every job, unanswered or later, fails with `reason`. */
  close(reason: RidgeprintError): void {
    this.#closed ??= reason;
    this.#worker.terminate();
    for (const job of this.#unanswered.values()) job.reject(reason);
    this.#unanswered.clear();
  }

  #receive(reply: Reply): void {
    if (this.#closed) return;
    if ("crash" in reply) {
      this.#crash(reply.crash);
      return;
    }
    const job = this.#unanswered.get(reply.id);
    this.#unanswered.delete(reply.id);
    if ("failure" in reply)
      job?.reject(new RidgeprintError(reply.failure.code, reply.failure.message, reply.failure));
    else job?.resolve(reply.result);
    if (!this.idle) return;
    this.#worker.setBusy(false);
    this.onIdle?.();
  }

  #crash(crash: Crash): void {
    const unanswered = this.#unanswered;
    if (this.onCrash) this.#unanswered = new Map();
    const code = this.backend === "webgpu" && crash.state ? "device-failed" : "internal";
    this.close(new RidgeprintError(code, `the engine's worker stopped: ${crash.cause}`));
    this.onCrash?.(crash, unanswered);
  }
}
