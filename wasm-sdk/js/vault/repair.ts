import { throwIfAborted } from "../abort.js";
import type { Sealed } from "./records.js";
import type { Store } from "./store.js";

/** Deletes the entries that cannot be read, and gives each of the others exactly one good summary. */
export async function removeDamaged(store: Store, signal: AbortSignal | undefined): Promise<number> {
  const unclaimed = new Map<string, string>();
  const unwanted: number[] = [];
  for await (const page of store.summariesAfter(undefined, signal)) {
    for (const { serial, slot, summary } of page) {
      if (summary && slot !== undefined && !unclaimed.has(slot)) unclaimed.set(slot, summary.id);
      else unwanted.push(serial);
    }
  }
  const damaged = new Map<string, string | undefined>();
  const restored: Sealed[] = [];
  for await (const page of store.allEntries(signal)) {
    for (const { slot, entry } of page) {
      if (!entry) damaged.set(slot, unclaimed.get(slot));
      else if (!unclaimed.has(slot)) restored.push(await store.seal(entry));
      unclaimed.delete(slot);
    }
  }
  throwIfAborted(signal);
  // A summary that no entry claimed is of one that has vanished.
  await store.amend(new Map([...damaged, ...unclaimed]), unwanted, restored);
  return damaged.size + unclaimed.size;
}
