import type { Connection } from "../connection.js";
import { RidgeprintError } from "../errors.js";

/** One touch's template under each model. */
type Touch = Map<string, Uint8Array>;

/** Remembers the last touch, so as to refuse the residue that it left on the reader. */
export class Platen {
  readonly #connection: Connection;
  /** By model. */
  readonly #last = new Map<string, Uint8Array>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** A touch that is refused is not remembered, or it would pass the second time. */
  async admit(touch: Touch, signal: AbortSignal | undefined): Promise<void> {
    await this.refuseResidue(touch, [...this.#last.values()], signal);
    for (const [model, template] of touch) this.#last.set(model, template);
  }

  async refuseResidue(touch: Touch, earlier: Uint8Array[], signal: AbortSignal | undefined): Promise<void> {
    for (const [model, template] of earlier.length > 0 ? touch : []) {
      if (!(await this.#connection.call("isResidue", [model, template, earlier], signal))) continue;
      throw new RidgeprintError(
        "no-fingerprint",
        "the image shows only what an earlier touch left on the reader; wipe it, and place a finger",
      );
    }
  }
}
