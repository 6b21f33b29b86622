import { unwrap, wrap } from "idb";
import { throwIfAborted } from "../abort.js";
import type { Octets } from "../bytes.js";
import type { Database, Schema, Transaction } from "./database.js";
import { type Entry, pack, unpack } from "./entry.js";
import { dropUnusedModels, erase } from "./erasure.js";
import { type Keys, seal, slotOf, unseal } from "./keys.js";
import type { Listeners } from "./listeners.js";
import { type Sealed, sealEntry, sealModel, unsealEntry, unsealModel, unsealSummary } from "./records.js";
import type { Tombstone } from "./removal.js";
import type { Summary } from "./summary.js";

/** Rows read and decrypted at once: enough to hide the round trips, and few enough not to stall the page. */
export const PAGE = 250;

/** What is stored whole or not at all. */
interface Change {
  /** Each takes the place of any entry with its id. */
  put?: Sealed[];
  /** Those that are known to take no other's place, which saves looking. */
  add?: Sealed[];
  /** By id. */
  erase?: string[];
  tombstones?: Tombstone[];
  /** The files that the entries need and the vault lacks. */
  models?: Map<string, Octets>;
}

/** A vault's encrypted rows. Its callers take turns through `Database.inTurn`. */
export class Store {
  readonly #database: Database;
  readonly #keys: Keys;
  readonly #listeners: Listeners;

  constructor(database: Database, keys: Keys, listeners: Listeners) {
    this.#listeners = listeners;
    this.#database = database;
    this.#keys = keys;
  }

  slotOf(id: string): Promise<string> {
    return slotOf(this.#keys, id);
  }

  async has(slot: string): Promise<boolean> {
    return (await this.#database.idb.getKey("entries", slot)) !== undefined;
  }

  /** Nothing stands for each one that is absent or damaged. */
  async entries(slots: string[]): Promise<(Entry | undefined)[]> {
    return (await this.rows(slots)).map((row) => row?.entry);
  }

  /** Nothing stands for each one that is absent, and one that is damaged has no entry. */
  async rows(slots: string[]): Promise<({ entry: Entry | undefined } | undefined)[]> {
    const { store, done } = this.#database.idb.transaction("entries");
    const read = async (slot: string): Promise<{ entry: Entry | undefined } | undefined> => {
      const row = await store.get(slot);
      return row === undefined ? undefined : { entry: await unsealEntry(this.#keys, slot, row) };
    };
    return (await Promise.all([Promise.all(slots.map(read)), done]))[0];
  }

  async *allEntries(
    signal: AbortSignal | undefined,
  ): AsyncGenerator<{ slot: string; entry: Entry | undefined }[]> {
    for await (const page of this.#pages("entries", undefined, signal)) {
      const rows = page.map(async ([slot, row]) => ({
        slot,
        entry: await unsealEntry(this.#keys, slot, row),
      }));
      yield await Promise.all(rows);
    }
  }

  async *summariesAfter(
    serial: number | undefined,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<{ serial: number; slot: string | undefined; summary: Summary | undefined }[]> {
    for await (const page of this.#pages("summaries", serial, signal)) {
      const rows = page.map(async ([serial, row]) => ({
        serial,
        slot: typeof row?.slot === "string" ? row.slot : undefined,
        summary: await unsealSummary(this.#keys, row),
      }));
      yield await Promise.all(rows);
    }
  }

  serials(): Promise<number[]> {
    return this.#database.idb.getAllKeys("summaries");
  }

  /** A value that stays the same only while no summary is deleted. */
  async era(): Promise<string> {
    const { idb } = this.#database;
    const current = await idb.get("era", "current");
    if (current !== undefined) return current;
    const next = crypto.randomUUID();
    // If it cannot be stored, or another tab's takes its place, the cost is one more look at the serial numbers.
    await idb.put("era", next, "current").catch(() => undefined);
    return next;
  }

  async hasModel(model: string): Promise<boolean> {
    return (await this.#database.idb.getKey("models", model)) !== undefined;
  }

  async model(model: string): Promise<Octets | undefined> {
    return unsealModel(this.#keys, model, await this.#database.idb.get("models", model));
  }

  async seal(entry: Entry, slot?: string): Promise<Sealed> {
    return sealEntry(this.#keys, slot ?? (await this.slotOf(entry.id)), entry);
  }

  async commit(change: Change, signal?: AbortSignal): Promise<void> {
    const {
      put = [],
      add: fresh = [],
      erase: ids = [],
      tombstones = [],
      models = new Map<string, Octets>(),
    } = change;
    const all = [...put, ...fresh];
    const erased = await Promise.all(ids.map((id) => this.slotOf(id)));
    const found = await Promise.all(erased.map((slot) => this.has(slot)));
    const replaced = (await this.taken(put)).map(({ summary }) => summary.slot);
    const rows = await Promise.all([
      ...[...models].map(
        async ([model, file]) => ["models", model, await sealModel(this.#keys, model, file)] as const,
      ),
      ...tombstones.map(
        async ({ stamp, ...rest }) =>
          ["tombstones", stamp, await seal(this.#keys, `tombstone ${stamp}`, pack(rest))] as const,
      ),
    ]);
    const write = async (transaction: Transaction): Promise<void> => {
      await erase(transaction, [...erased, ...replaced]);
      await Promise.all(rows.map(([name, key, row]) => transaction.objectStore(name).put(row, key)));
      await add(transaction, all);
      await dropUnusedModels(transaction);
    };
    const [changed, removed] = [all.map(({ id }) => id), ids.filter((_, index) => found[index])];
    await this.#listeners.announce(changed, removed, () => {
      throwIfAborted(signal);
      return this.#database.write(write);
    });
  }

  /** Deletes entries by slot, each with its id if that is known, and summaries by serial number. Adds `restored` summaries. */
  async amend(slots: Map<string, string | undefined>, serials: number[], restored: Sealed[]): Promise<void> {
    const write = async (transaction: Transaction): Promise<void> => {
      await erase(transaction, [...slots.keys()], serials);
      await Promise.all(restored.map(({ summary }) => transaction.objectStore("summaries").add(summary)));
      await dropUnusedModels(transaction);
    };
    const removed = [...slots.values()].filter((id) => id !== undefined);
    await this.#listeners.announce([], removed, () => this.#database.write(write));
  }

  /** Those of `entries` whose ids are in use. */
  async taken(entries: Sealed[]): Promise<Sealed[]> {
    const slots = entries.map(({ summary }) => summary.slot);
    const present =
      slots.length > PAGE ? await this.#database.idb.getAllKeys("entries") : await this.#present(slots);
    const inUse = new Set(present);
    return entries.filter(({ summary }) => inUse.has(summary.slot));
  }

  stamps(): Promise<string[]> {
    return this.#database.idb.getAllKeys("tombstones");
  }

  /** Those that are not damaged. */
  async tombstones(stamps: string[]): Promise<Tombstone[]> {
    const read = async (stamp: string): Promise<Tombstone[]> => {
      const plain = await unseal(
        this.#keys,
        `tombstone ${stamp}`,
        await this.#database.idb.get("tombstones", stamp),
      );
      return plain ? [{ ...(unpack(plain)[0] as Tombstone), stamp }] : [];
    };
    return (await Promise.all(stamps.map(read))).flat();
  }

  async hasSynced(): Promise<boolean> {
    return (await this.#database.idb.count("commits")) > 0;
  }

  /** A collection's commits in a row, up to the first that is missing or damaged. */
  async commits(collection: string, from: number, count = PAGE): Promise<Octets[]> {
    const rows = await this.#database.idb.getAll(
      "commits",
      IDBKeyRange.bound([collection, from], [collection, Infinity]),
      count,
    );
    const commits = await Promise.all(
      rows.map((row, index) => unseal(this.#keys, `commit ${collection} ${String(from + index)}`, row)),
    );
    const gap = commits.indexOf(undefined);
    return (gap < 0 ? commits : commits.slice(0, gap)) as Octets[];
  }

  async addCommits(collection: string, from: number, commits: Octets[]): Promise<void> {
    if (commits.length === 0) return;
    const rows = await Promise.all(
      commits.map((commit, index) =>
        seal(this.#keys, `commit ${collection} ${String(from + index)}`, commit),
      ),
    );
    await this.#database.write((transaction) =>
      Promise.all(
        rows.map((row, index) => transaction.objectStore("commits").put(row, [collection, from + index])),
      ),
    );
  }

  async #present(slots: string[]): Promise<(string | undefined)[]> {
    const { store, done } = this.#database.idb.transaction("entries");
    return (await Promise.all([Promise.all(slots.map((slot) => store.getKey(slot))), done]))[0];
  }

  async *#pages<Name extends "entries" | "summaries">(
    name: Name,
    after: Schema[Name]["key"] | undefined,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<[Schema[Name]["key"], Schema[Name]["value"] | undefined][]> {
    for (;;) {
      throwIfAborted(signal);
      const range = after === undefined ? undefined : IDBKeyRange.lowerBound(after, true);
      const { idb } = this.#database;
      const [keys, rows] = await Promise.all([
        idb.getAllKeys(name, range, PAGE),
        idb.getAll(name, range, PAGE),
      ]);
      yield keys.map((key, index) => [key, rows[index]]);
      if (keys.length < PAGE) return;
      after = keys.at(-1);
    }
  }
}

async function add(transaction: Transaction, entries: Sealed[]): Promise<void> {
  // A promise for each row would cost as much as the row. One that fails aborts the transaction.
  const [rows, summaries] = [
    unwrap(transaction.objectStore("entries")),
    unwrap(transaction.objectStore("summaries")),
  ];
  for (let at = 0; at < entries.length; at += PAGE) {
    let last: IDBRequest | undefined;
    for (const { entry, summary } of entries.slice(at, at + PAGE)) {
      last = rows.put(entry, summary.slot);
      summaries.add(summary);
    }
    // This lets the browser draw in between.
    if (last) await wrap(last);
  }
}
