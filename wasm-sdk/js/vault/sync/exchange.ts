import type { Member } from "../entry-cache.js";
import type { Parts } from "../parts.js";
import { personOf, type Tombstone } from "../removal.js";
import type { SyncConflict } from "../types.js";
import type { Channel, Log } from "./log.js";

/** What the steps of one sync share. The network is never awaited in a turn, so a slow one holds nobody up. */
export interface Exchange extends Channel {
  log: Log;
  signal: AbortSignal | undefined;
  /** The people whose changes have gone each way. */
  sent: Set<string>;
  received: Set<string>;
  conflicts: SyncConflict[];
}

const hashes = new WeakMap<Member, string>();

/** Everybody in the vault, by person. */
export async function peopleHere({ cache }: Parts, { signal }: Exchange): Promise<Map<string, Member>> {
  await cache.refresh(signal);
  const members = cache.members();
  const unhashed = members.filter((member) => !hashes.has(member));
  await Promise.all(unhashed.map(async (member) => hashes.set(member, await personOf(member.id))));
  return new Map(members.map((member) => [hashes.get(member) as string, member]));
}

export async function unsentTombstones({ store }: Parts, { log }: Exchange): Promise<Tombstone[]> {
  return store.tombstones((await store.stamps()).filter((stamp) => !log.collection.tombstones.has(stamp)));
}

export function byPerson<T extends { person: string }>(items: T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(item.person, [...(groups.get(item.person) ?? []), item]);
  return groups;
}
