import { throwIfAborted } from "../abort.js";
import type { Sealed } from "./records.js";
import type { Store } from "./store.js";

/** Deletes the entries that cannot be read, and gives each of the others exactly one good summary. */
export async function removeDamaged(store: Store, signal: AbortSignal | undefined): Promise<number> {
  const unclaimed = new Map<string, number>();
  const unwanted: number[] = [];
  for await (const page of store.summariesAfter(undefined, signal)) {
    for (const { serial, slot, summary } of page) {
      if (summary && slot !== undefined && !unclaimed.has(slot)) unclaimed.set(slot, serial);
      else unwanted.push(serial);
    }
  }
  const damaged: string[] = [];
  const restored: Sealed[] = [];
  for await (const page of store.allEntries(signal)) {
    for (const { slot, entry } of page) {
      const summarised = unclaimed.delete(slot);
      if (!entry) damaged.push(slot);
      else if (!summarised) restored.push(await store.seal(entry));
    }
  }
  throwIfAborted(signal);
  // A summary that no entry claimed is of one that has vanished.
  await store.amend([...damaged, ...unclaimed.keys()], unwanted, restored);
  return damaged.length + unclaimed.size;
}
