// Applies other devices' changes. Each step looks at the vault afresh in its turn, since the page goes on using it.

import type { Octets } from "../../bytes.js";
import { type Entry, type FingerHeading, modelsOf, named, unpackEntry, withFingers } from "../entry.js";
import type { Sealed } from "../records.js";
import { PAGE } from "../store.js";
import { summariseFinger } from "../summary.js";
import type { SyncConflict } from "../types.js";
import { covers, isNewer, type StoredFinger, versionOf } from "./collection.js";
import { byPerson, type Exchange, peopleHere, unsentTombstones } from "./exchange.js";

/** One finger, with its owner's id. */
type Arrival = StoredFinger & { entry: Entry };

/** A removal wins over whatever this device did to that person before it heard of it. */
export async function receiveRemovals(exchange: Exchange): Promise<void> {
  await exchange.inTurn("exclusive", async (parts) => {
    const { store } = parts;
    const known = new Set(await store.stamps());
    const tombstones = [...exchange.log.collection.tombstones.values()].filter(
      ({ stamp }) => !known.has(stamp),
    );
    if (tombstones.length === 0) return;
    const people = await peopleHere(parts, exchange);
    const [put, erase, conflicts]: [Entry[], string[], SyncConflict[]] = [[], [], []];
    for (const [person, own] of byPerson(tombstones)) {
      const { id, slot, fingers: all = [] } = people.get(person) ?? {};
      const removed = all.filter(({ name }) => own.some((tombstone) => covers(tombstone, name)));
      if (id === undefined || slot === undefined || removed.length === 0) continue;
      const [entry] = removed.length < all.length ? await store.entries([slot]) : [];
      if (entry) put.push({ id, fingers: entry.fingers.filter(({ name }) => !named(removed, name)) });
      else erase.push(id);
      conflicts.push(...overruled(exchange, person, id, removed, "removed"));
      exchange.received.add(person);
    }
    await store.commit({ put: await Promise.all(put.map((entry) => store.seal(entry))), erase, tombstones });
    exchange.conflicts.push(...conflicts);
  });
}

/** Stores every finger that arrives intact, and resolves to whether all did. */
export async function receiveFingers(exchange: Exchange): Promise<boolean> {
  const { log, inTurn } = exchange;
  const people = await inTurn("shared", (parts) => peopleHere(parts, exchange));
  const wanted = log.collection.fingers().filter(({ person, name, version }) => {
    const own = named(people.get(person)?.fingers, name);
    return isNewer(version, own && versionOf(own));
  });
  wanted.sort((a, b) => a.commit - b.commit || a.place - b.place);

  let isWhole = true;
  for (let done = 0; done < wanted.length;) {
    const page = wanted.slice(done, done + PAGE);
    const records = await log.records(exchange, page);
    const arrivals = page.flatMap((finger, index) => {
      const record = records[index];
      return record ? { ...finger, entry: unpackEntry(record) } : [];
    });
    const models = await lackingModels(exchange, arrivals);
    if (models) await merge(exchange, arrivals, models);
    isWhole &&= models !== undefined && arrivals.length === records.length;
    done += records.length;
  }
  return isWhole;
}

/** The models that `arrivals` need and the vault lacks. Nothing, if the server fails to give one that it was sent. */
async function lackingModels(
  exchange: Exchange,
  arrivals: Arrival[],
): Promise<Map<string, Octets> | undefined> {
  const { log, inTurn } = exchange;
  const files = new Map<string, Octets>();
  for (const model of modelsOf(arrivals.flatMap(({ entry }) => entry.fingers))) {
    if (await inTurn("shared", ({ store }) => store.hasModel(model))) continue;
    const location = log.collection.models.get(model);
    let file = await inTurn("shared", ({ models }) => models.file(model));
    if (!file && location) [file] = await log.records(exchange, [location]);
    if (file) files.set(model, file);
    else if (location) return undefined;
  }
  return files;
}

async function merge(exchange: Exchange, arrivals: Arrival[], models: Map<string, Octets>): Promise<void> {
  await exchange.inTurn("exclusive", async (parts) => {
    const { store } = parts;
    const unsent = byPerson(await unsentTombstones(parts, exchange));
    const wanted = arrivals.filter(
      ({ person, name }) => !unsent.get(person)?.some((each) => covers(each, name)),
    );
    const people = [...byPerson(wanted)].map(([person, own]) => ({
      person,
      id: own[0]?.entry.id ?? "",
      own,
    }));
    const slots = await Promise.all(people.map(({ id }) => store.slotOf(id)));
    const rows = await store.rows(slots);
    const [put, add, conflicts]: [Promise<Sealed>[], Promise<Sealed>[], SyncConflict[]] = [[], [], []];
    for (const [index, { person, id, own }] of people.entries()) {
      const kept = rows[index]?.entry?.fingers ?? [];
      const newer = own.filter(({ name, version }) => {
        const old = named(kept, name);
        return isNewer(version, old && versionOf(summariseFinger(old)));
      });
      if (newer.length === 0) continue;
      const fingers = newer.flatMap(({ entry }) => entry.fingers);
      const replaced = kept.filter(({ name }) => named(fingers, name));
      conflicts.push(...overruled(exchange, person, id, replaced, "replaced"));
      exchange.received.add(person);
      (rows[index] ? put : add).push(store.seal({ id, fingers: withFingers(kept, fingers) }, slots[index]));
    }
    await store.commit({ put: await Promise.all(put), add: await Promise.all(add), models });
    exchange.conflicts.push(...conflicts);
  });
}

/** Those of the `lost` fingers that no other device has seen. */
function overruled(
  { log }: Exchange,
  person: string,
  id: string,
  lost: FingerHeading[],
  outcome: SyncConflict["outcome"],
): SyncConflict[] {
  const unsent = lost.filter(({ name, changedAt }) => !log.collection.hasHeld(person, name, changedAt));
  return unsent.map(({ name }) => ({ id, finger: name, outcome }));
}
