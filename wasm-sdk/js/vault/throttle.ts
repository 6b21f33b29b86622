import type { Connection } from "../connection.js";
import { RidgeprintError } from "../errors.js";
import type { Counted, Failures } from "../protocol.js";
import type { Candidate } from "../types.js";
import type { Database } from "./database.js";

/** The key of the failures to identify anybody. No slot is like it. */
const DEVICE = "device";

type Attempt = Candidate & { slot: string };

/** Keeps the counts of failures. The rules that slow them down are in Rust. */
export class Throttle {
  readonly #connection: Connection;
  readonly #database: Database;
  /** Filling the quota must not buy unlimited attempts. */
  readonly #unsaved = new Map<string, Failures | undefined>();

  constructor(connection: Connection, database: Database) {
    this.#connection = connection;
    this.#database = database;
  }

  /** Counts a verification, and throws if its person must wait. */
  async verify({ slot, match }: Attempt): Promise<void> {
    await this.#count([slot], (counts) => this.#connection.call("countVerify", [counts, match, Date.now()]));
  }

  /** Counts an identification, and gives the candidates that may be revealed. */
  async identify<T extends Attempt>(
    candidates: T[],
    among: number,
    threshold: number | undefined,
  ): Promise<T[]> {
    const hits = candidates.map(({ id, match, score, cosine }) => ({ id, match, score, cosine }));
    const { shown } = await this.#count([DEVICE, ...candidates.map(({ slot }) => slot)], (counts) =>
      this.#connection.call("countIdentify", [counts, hits, among, threshold, Date.now()]),
    );
    const byId = new Map(candidates.map((candidate) => [candidate.id, candidate]));
    return shown.map(({ id, match }) => ({ ...(byId.get(id) as T), match }));
  }

  /** Tabs take turns, and save before any verdict is seen, so neither overlapping calls nor closing gains an attempt. */
  async #count(
    keys: string[],
    rule: (counts: (Failures | undefined)[]) => Promise<Counted>,
  ): Promise<Counted> {
    const counted = await navigator.locks.request(`ridgeprint-failures:${this.#database.name}`, async () => {
      const { store, done } = this.#database.idb.transaction("failures");
      const [stored] = await Promise.all([Promise.all(keys.map((key) => store.get(key))), done]);
      const outcome = await rule(
        keys.map((key, at) => (this.#unsaved.has(key) ? this.#unsaved.get(key) : stored[at])),
      );
      await this.#save(outcome.changed.map(({ at, failures }) => [keys[at] as string, failures]));
      return outcome;
    });
    if (counted.refusal) throw new RidgeprintError("throttled", counted.refusal.message, counted.refusal);
    return counted;
  }

  async #save(counts: [string, Failures | undefined][]): Promise<void> {
    if (counts.length === 0) return;
    try {
      const { store, done } = this.#database.idb.transaction("failures", "readwrite");
      await Promise.all([
        done,
        ...counts.map(([key, count]) => (count ? store.put(count, key) : store.delete(key))),
      ]);
      for (const [key] of counts) this.#unsaved.delete(key);
    } catch {
      for (const [key, count] of counts) this.#unsaved.set(key, count);
    }
  }
}
