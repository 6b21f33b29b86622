import { throwIfAborted } from "../abort.js";
import type { Octets } from "../bytes.js";
import { RidgeprintError } from "../errors.js";
import type { Database, Schema } from "./database.js";
import type { Entry, Summary } from "./entry.js";
import { dropUnusedModels, erase } from "./erasure.js";
import { type Keys, slotOf } from "./keys.js";
import { type Sealed, sealEntry, sealModel, unsealEntry, unsealModel, unsealSummary } from "./records.js";

/** Rows read and decrypted at once: enough to hide the round trips, and few enough not to stall the page. */
export const PAGE = 250;

/** A vault's encrypted rows. Its callers take turns through `Database.inTurn`. */
export class Store {
  readonly #database: Database;
  readonly #keys: Keys;

  constructor(database: Database, keys: Keys) {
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
    const { store, done } = this.#database.idb.transaction("entries");
    const read = async (slot: string): Promise<Entry | undefined> =>
      unsealEntry(this.#keys, slot, await store.get(slot));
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

  seal(entry: Entry): Promise<Sealed> {
    return sealEntry(this.#keys, entry);
  }

  /** Stores all of the entries, with these model files, or nothing. */
  async put(
    entries: Sealed[],
    models: Map<string, Octets>,
    replace: boolean,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const taken = await this.#taken(entries);
    if (taken[0] && !replace) throw alreadyEnrolled(taken[0].id);
    const files = await Promise.all(
      [...models].map(async ([model, file]) => [model, await sealModel(this.#keys, model, file)] as const),
    );
    throwIfAborted(signal);
    await this.#database.write(async (transaction) => {
      await erase(
        transaction,
        taken.map(({ summary }) => summary.slot),
      );
      await Promise.all(files.map(([model, file]) => transaction.objectStore("models").put(file, model)));
      // Awaiting each page lets the browser draw in between.
      for (let at = 0; at < entries.length; at += PAGE) {
        await Promise.all(
          entries
            .slice(at, at + PAGE)
            .flatMap(({ entry, summary }) => [
              transaction.objectStore("entries").add(entry, summary.slot),
              transaction.objectStore("summaries").add(summary),
            ]),
        );
      }
      await dropUnusedModels(transaction);
    });
  }

  /** Deletes entries by slot and summaries by serial number, and adds the summaries in `restored`. */
  async amend(slots: string[], serials: number[] = [], restored: Sealed[] = []): Promise<void> {
    await this.#database.write(async (transaction) => {
      await erase(transaction, slots, serials);
      await Promise.all(restored.map(({ summary }) => transaction.objectStore("summaries").add(summary)));
      await dropUnusedModels(transaction);
    });
  }

  async #taken(entries: Sealed[]): Promise<Sealed[]> {
    const only = entries.length === 1 ? entries[0]?.summary.slot : undefined;
    const slots = new Set(await this.#database.idb.getAllKeys("entries", only));
    return entries.filter(({ summary }) => slots.has(summary.slot));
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

export function alreadyEnrolled(id: string): RidgeprintError {
  return new RidgeprintError(
    "duplicate-id",
    `${JSON.stringify(id)} is already enrolled, so nothing was changed; pass { replace: true } to replace it`,
  );
}
