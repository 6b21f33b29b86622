// The embeddings of a vault's entries, for `identify`.

import { Index } from "#bindings";
import { split } from "../bytes.js";
import type { Embeddings, Methods } from "../protocol.js";
import { EMBEDDING_LENGTH } from "../template.js";
import { holdings } from "./holdings.js";

/** An index knows touches by slot; this knows whose they are. */
class EntryIndex {
  readonly #index = new Index();
  readonly #slots = new Map<number, number[]>();
  readonly #owners = new Map<number, number>();

  update(added: Embeddings, removed: number[]): void {
    for (const serial of removed) {
      for (const slot of this.#slots.get(serial) ?? []) {
        this.#index.remove(slot);
        this.#owners.delete(slot);
      }
      this.#slots.delete(serial);
    }
    for (const [serial, embeddings] of added) {
      const slots = split(embeddings, EMBEDDING_LENGTH).map((embedding) => this.#index.add(embedding));
      for (const slot of slots) this.#owners.set(slot, serial);
      this.#slots.set(serial, slots);
    }
  }

  shortlist(probe: Uint8Array, top: number): number[] {
    // An entry's touches tend to come together, and must not crowd the other entries out.
    const touchesEach = this.#owners.size / Math.max(1, this.#slots.size);
    const slots = this.#index.shortlist(probe, Math.ceil(top * touchesEach));
    return [...new Set([...slots].flatMap((slot) => this.#owners.get(slot) ?? []))];
  }

  free(): void {
    this.#index.free();
  }
}

const indexes = new Map<number, EntryIndex>();

function indexOf(handle: number): EntryIndex {
  let index = indexes.get(handle);
  if (!index) {
    indexes.set(handle, (index = new EntryIndex()));
    index.update(holdings.indexes.get(handle) ?? new Map<number, Uint8Array>(), []);
  }
  return index;
}

export const indexMethods: Pick<Methods, "updateIndex" | "shortlist" | "dropIndex"> = {
  updateIndex(handle, added, removed) {
    indexOf(handle).update(added, removed);
    const held = holdings.indexes.get(handle) ?? new Map<number, Uint8Array>();
    for (const serial of removed) held.delete(serial);
    for (const [serial, embeddings] of added) held.set(serial, embeddings);
    holdings.indexes.set(handle, held);
  },
  shortlist: (handle, probe, top) =>
    holdings.indexes.has(handle) ? indexOf(handle).shortlist(probe, top) : [],
  dropIndex(handle) {
    indexes.get(handle)?.free();
    indexes.delete(handle);
    holdings.indexes.delete(handle);
  },
};
