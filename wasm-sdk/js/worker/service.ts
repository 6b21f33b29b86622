// The worker's side: requests in, one at a time, and replies out.

import { describe, type Failure, RidgeprintError } from "../errors.js";
import { type Assessed, type Methods, movable, type Reply, type Request } from "../protocol.js";
import { closeGalleries } from "./galleries.js";
import { methods } from "./methods.js";
import { state } from "./state.js";

type Post = (reply: Reply, transfer: ArrayBuffer[]) => void;

export class Service {
  readonly #post: Post;
  #queue = Promise.resolve();
  #serving: number | undefined;
  #crashed = false;

  constructor(post: Post) {
    this.#post = post;
  }

  /** Requests take turns, so that only one print's tensors are in memory. */
  serve(request: Request): void {
    this.#queue = this.#queue.then(() => this.#answer(request));
  }

  /** Gives up on a wasm module whose state is unknown, and hands over what a new worker will need. */
  crash(cause: string, needsPaper = false): void {
    if (this.#crashed) return;
    this.#crashed = true;
    closeGalleries();
    this.#post({ crash: { cause, during: this.#serving, state, needsPaper } }, movable(state));
  }

  async #answer({ id, method, args }: Request): Promise<void> {
    if (this.#crashed) return;
    this.#serving = id;
    try {
      const perform = (methods as Record<keyof Methods, unknown>)[method] as (...args: unknown[]) => unknown;
      const result = await perform(...args);
      this.#post({ id, result }, method === "assess" ? [(result as Assessed).spare.buffer] : []);
    } catch (thrown) {
      if (!isFailure(thrown)) this.crash(describe(thrown));
      else if (thrown.code === "device-failed") this.crash(thrown.message);
      else if ((thrown.code as string) === "paper-not-built") this.crash(thrown.message, true);
      else {
        const { code, message, touch, reason, retryAfterMs } = thrown;
        this.#post({ id, failure: { code, message, touch, reason, id: thrown.id, retryAfterMs } }, []);
      }
    }
    this.#serving = undefined;
  }
}

/** The bindings throw plain `{ code, message }`; any other Error is a trap, or something that nobody foresaw. */
function isFailure(thrown: unknown): thrown is Failure {
  if (thrown instanceof Error) return thrown instanceof RidgeprintError;
  return thrown instanceof Object && "code" in thrown;
}
