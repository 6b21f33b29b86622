import { aborted, throwIfAborted } from "./abort.js";
import { type Asset, assetUrl } from "./assets.js";
import { Downloads } from "./download.js";
import { describe, RidgeprintError } from "./errors.js";
import { type Job, Link } from "./link.js";
import { type Crash, type WorkerState, type Methods, movable, type Result } from "./protocol.js";
import type { Backend } from "./types.js";

interface AbortableJob extends Job {
  signal?: AbortSignal | undefined;
}

/** Once one of these has begun it takes effect, so the caller must learn how it ended. */
const UNSTOPPABLE = new Set<keyof Methods>(["openGallery", "addToGallery", "removeFromGallery"]);

/** Calls to a worker, in order. If the worker crashes, one on the CPU takes its place. */
export class Connection {
  #link: Link;
  /** What a crashed worker left, until its successor has it. */
  #savedState: WorkerState | undefined;
  #restarting = false;
  #waiting = new Set<AbortableJob>();
  #backend: Backend;
  #needsPaper = false;
  #nextHandle = 0;
  readonly #supplied = new Map<string, Promise<unknown>>();
  #closed: RidgeprintError | undefined;

  constructor(link: Link) {
    this.#link = link;
    this.#backend = link.backend;
    this.#listen();
  }

  get backend(): Backend {
    return this.#backend;
  }

  /** A number by which to name something in the worker. */
  newHandle(): number {
    return this.#nextHandle++;
  }

  throwIfClosed(): void {
    if (this.#closed) throw this.#closed;
  }

  call<M extends keyof Methods>(
    method: M,
    args: Parameters<Methods[M]>,
    signal?: AbortSignal,
    transfer: ArrayBuffer[] = [],
  ): Promise<Result<M>> {
    let onAbort: (() => void) | undefined;
    const result = new Promise<Result<M>>((resolve, reject) => {
      this.throwIfClosed();
      throwIfAborted(signal);
      const job = { method, args, transfer, signal, resolve, reject };
      if (signal) {
        onAbort = () => {
          if (this.#waiting.delete(job) || !UNSTOPPABLE.has(method)) reject(aborted(signal));
        };
        signal.addEventListener("abort", onAbort);
      }
      this.#waiting.add(job);
      this.#dispatch();
    });
    return signal ? result.finally(() => onAbort && signal.removeEventListener("abort", onAbort)) : result;
  }

  /** Gives the worker the weights that find fingertips. */
  addFinder(model: string): Promise<unknown> {
    return this.#supply("finder.safetensors", async (url) =>
      this.call("addFinder", [model, await new Downloads().get(url)]),
    );
  }

  /** Gives it the module that decodes every format but PNG and BMP. */
  addDecoders(): Promise<unknown> {
    return this.#supply("decoders.wasm", async (url) =>
      this.call("addDecoders", [await new Downloads().module(url)]),
    );
  }

  /** Gives it the model of release 0.1.0. */
  addFirstModel(): Promise<unknown> {
    return this.#supply("model-0.1.0.safetensors", async (url) =>
      this.call("addModel", [await new Downloads().get(url)]),
    );
  }

  /** Fetches one of the package's files once. A failure is tried again. */
  #supply(name: Asset, add: (url: URL) => Promise<unknown>): Promise<unknown> {
    const added =
      this.#supplied.get(name) ??
      add(assetUrl(name, this.#link.assetsUrl)).catch((error: unknown) => {
        this.#supplied.delete(name);
        throw error;
      });
    this.#supplied.set(name, added);
    return added;
  }

  /** Ends the worker. Every call, pending or later, fails with `reason`. */
  close(reason: RidgeprintError): void {
    this.#closed ??= reason;
    this.#savedState = undefined;
    this.#link.close(reason);
    this.#failWaiting(reason);
  }

  #listen(): void {
    this.#link.onIdle = () => this.#dispatch();
    this.#link.onCrash = (crash, unanswered) => this.#recover(crash, unanswered);
  }

  #dispatch(): void {
    if (this.#savedState) return void this.#restart(this.#savedState);
    for (const job of this.#waiting) {
      // A busy worker cannot hear of an abort, so a job that may get one waits here for its turn.
      if (job.signal && !this.#link.idle) return;
      this.#waiting.delete(job);
      if (job.signal?.aborted) job.reject(aborted(job.signal));
      else this.#link.send(job);
    }
  }

  #recover({ cause, during, state, needsPaper }: Crash, unanswered: Map<number, Job>): void {
    for (const [id, job] of unanswered) {
      // On the CPU, the call that caused a trap would cause another.
      const isCulprit = this.#backend === "cpu" && id === during && !needsPaper;
      if (!isCulprit && job.transfer.length === 0) continue;
      const message = `the engine failed on this call (${cause}) and has restarted; try other input`;
      job.reject(new RidgeprintError("internal", message));
      unanswered.delete(id);
    }
    this.#waiting = new Set([...unanswered.values(), ...this.#waiting]);
    if (!state) {
      this.close(
        new RidgeprintError("internal", `the engine's worker stopped (${cause}); create a new engine`),
      );
      return;
    }
    this.#backend = "cpu";
    this.#needsPaper ||= needsPaper === true;
    this.#savedState = state;
    this.#dispatch();
  }

  /** If this fails, as it may offline, the state is kept and the next call tries again. */
  async #restart(state: WorkerState): Promise<void> {
    if (this.#restarting) return;
    this.#restarting = true;
    try {
      this.#link = new Link("cpu", this.#link.assetsUrl, this.#needsPaper);
      await this.#link.start(new Downloads());
      await this.#link.call("restore", [state], movable(state));
      this.#savedState = undefined;
      this.#listen();
      this.#dispatch();
    } catch (cause) {
      const message = `the engine could not restart on the CPU (${describe(cause)}); try the call again`;
      const error = new RidgeprintError("asset-unavailable", message, { cause });
      this.#link.close(error);
      this.#failWaiting(error);
    } finally {
      this.#restarting = false;
    }
  }

  #failWaiting(reason: RidgeprintError): void {
    for (const job of this.#waiting) job.reject(reason);
    this.#waiting.clear();
  }
}
