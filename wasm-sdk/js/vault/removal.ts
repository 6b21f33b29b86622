// Removing a person or a finger, which leaves a tombstone for sync.

import { toHex, utf8 } from "../bytes.js";
import { isNamed } from "../errors.js";
import { type FingerHeading, named } from "./entry.js";
import { randomBytes } from "./keys.js";
import { damagedEntry } from "./refusals.js";
import type { Store } from "./store.js";

export interface Tombstone {
  /** Tells this removal from every other. */
  stamp: string;
  person: string;
  /** Absent if the whole person was removed. */
  finger?: string;
}

/** What stands for an id in all that outlasts its owner's removal. */
export async function personOf(id: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(id)), 0, 16));
}

async function tombstone(id: string, finger?: string): Promise<Tombstone> {
  return { stamp: toHex(randomBytes(16)), person: await personOf(id), ...(finger && { finger }) };
}

/** For each of the `old` fingers whose name is not among the `kept`. */
export function tombstonesFor(id: string, old: FingerHeading[], kept: FingerHeading[]): Promise<Tombstone[]> {
  return Promise.all(old.filter(({ name }) => !named(kept, name)).map(({ name }) => tombstone(id, name)));
}

export async function removePerson(store: Store, id: string): Promise<boolean> {
  const found = await store.has(await store.slotOf(id));
  try {
    await store.commit({ erase: [id], tombstones: found ? [await tombstone(id)] : [] });
  } catch (error) {
    // A full vault must be able to shrink, but one that syncs would get the person back without a tombstone.
    if (!isNamed(error, "QuotaExceededError") || (await store.hasSynced())) throw error;
    await store.commit({ erase: [id] });
  }
  return found;
}

export async function removeFinger(store: Store, id: string, name: string): Promise<boolean> {
  const slot = await store.slotOf(id);
  const [entry] = await store.entries([slot]);
  if (!entry && (await store.has(slot))) throw damagedEntry(id);
  if (!entry || !named(entry.fingers, name)) return false;
  const fingers = entry.fingers.filter((finger) => finger.name !== name);
  if (fingers.length === 0) return removePerson(store, id);
  await store.commit({ put: [await store.seal({ id, fingers })], tombstones: [await tombstone(id, name)] });
  return true;
}
