import { platform } from "#platform";
import { RidgeprintError } from "./errors.js";
import type { WorkerHandle } from "./platform/platform.js";
import type { Methods, Request } from "./protocol.js";
import type { Backend } from "./types.js";

interface Waiter {
  resolve(result: unknown): void;
  reject(error: RidgeprintError): void;
}

/** A worker whose methods can be awaited. */
export class Connection {
  readonly #worker: WorkerHandle;
  readonly #waiters = new Map<number, Waiter>();
  #nextId = 0;
  #closed: RidgeprintError | undefined;

  constructor(backend: Backend, assetsUrl: URL | undefined) {
    this.#worker = platform.startWorker(backend, assetsUrl, {
      onReply: (reply) => {
        const waiter = this.#waiters.get(reply.id);
        this.#waiters.delete(reply.id);
        this.#worker.setBusy(this.#waiters.size > 0);
        if ("failure" in reply)
          waiter?.reject(new RidgeprintError(reply.failure.code, reply.failure.message));
        else waiter?.resolve(reply.result);
      },
      onCrash: (cause) =>
        this.close(new RidgeprintError("internal", `the engine's worker stopped: ${cause}`)),
    });
  }

  call<M extends keyof Methods>(method: M, ...args: Parameters<Methods[M]>): ReturnType<Methods[M]> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      const id = this.#nextId++;
      this.#worker.post({ id, method, args } as Request);
      this.#waiters.set(id, { resolve, reject });
      this.#worker.setBusy(true);
    }) as ReturnType<Methods[M]>;
  }

  /** Ends the worker. Every call, pending or later, fails with `reason`. */
  close(reason: RidgeprintError): void {
    this.#closed ??= reason;
    this.#worker.terminate();
    for (const waiter of this.#waiters.values()) waiter.reject(reason);
    this.#waiters.clear();
  }
}
