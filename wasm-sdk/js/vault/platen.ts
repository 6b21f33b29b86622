import type { Connection } from "../connection.js";
import { RidgeprintError } from "../errors.js";

/** Remembers the last touches, so as to refuse the residue that they left on the reader. */
export class Platen {
  readonly #connection: Connection;
  /** By model. */
  readonly #last = new Map<string, Uint8Array[]>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Refuses residue of the last touches. A refused one is not remembered, or it would pass the second time. */
  async admit(model: string, touch: Uint8Array, signal: AbortSignal | undefined): Promise<void> {
    await this.refuseResidue(model, touch, this.#last.get(model) ?? [], signal);
    this.remember(model, [touch]);
  }

  remember(model: string, touches: Uint8Array[]): void {
    this.#last.set(model, touches);
  }

  async refuseResidue(
    model: string,
    touch: Uint8Array,
    earlier: Uint8Array[],
    signal: AbortSignal | undefined,
  ): Promise<void> {
    if (earlier.length === 0 || !(await this.#connection.call("isResidue", [model, touch, earlier], signal)))
      return;
    throw new RidgeprintError(
      "no-fingerprint",
      "the image shows only what an earlier touch left on the reader; wipe it, and place a finger",
    );
  }
}
