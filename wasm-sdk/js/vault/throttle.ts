import { RidgeprintError } from "../errors.js";
import type { Database, Schema } from "./database.js";

type Failures = Schema["failures"]["value"];

const FREE_FAILURES = 5;
const FIRST_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 15 * 60_000;
const FORGOTTEN_AFTER_MS = 24 * 3_600_000;

/** Slows down repeated failures against an entry. */
export class Throttle {
  readonly #database: Database;
  /** Filling the quota must not buy unlimited attempts. */
  readonly #unsaved = new Map<string, Failures>();

  constructor(database: Database) {
    this.#database = database;
  }

  /**
   * Counts an attempt against its best candidate, and gives the candidates that may be revealed. It throws if the
   * best must wait. One transaction checks and counts, before any verdict is seen, so that neither overlapping
   * calls nor closing the tab gains an attempt.
   */
  async admit<T extends { slot: string; match: boolean }>(candidates: T[]): Promise<T[]> {
    const [best] = candidates;
    if (!best) return [];
    const { store, done } = this.#database.idb.transaction("failures", "readwrite");
    const saved = done.then(
      () => true,
      () => false,
    );
    const stored = await Promise.all(candidates.map(({ slot }) => store.get(slot)));
    const now = Date.now();
    const failures = candidates.map(({ slot }, index) =>
      recent(this.#unsaved.get(slot) ?? stored[index], now),
    );
    const waits = failures.map((each) => waitMs(each, now));
    if (waits[0]) throw throttled(waits[0]);

    if (!best.match || failures[0]) {
      const next = { count: best.match ? 0 : (failures[0]?.count ?? 0) + 1, lastAt: now };
      this.#unsaved.set(best.slot, next);
      // `saved` tells whether this worked.
      (best.match ? store.delete(best.slot) : store.put(next, best.slot)).catch(() => undefined);
      if ((await saved) && this.#unsaved.get(best.slot) === next) this.#unsaved.delete(best.slot);
    }
    return candidates.filter((_, index) => !waits[index]);
  }
}

function recent(failures: Failures | undefined, now: number): Failures | undefined {
  return failures && elapsedMs(failures, now) < FORGOTTEN_AFTER_MS ? failures : undefined;
}

function waitMs(failures: Failures | undefined, now: number): number {
  if (!failures || failures.count < FREE_FAILURES) return 0;
  const whole = Math.min(FIRST_WAIT_MS * 2 ** (failures.count - FREE_FAILURES), LONGEST_WAIT_MS);
  return Math.max(0, whole - elapsedMs(failures, now));
}

/** Either way, so that correcting a clock that ran ahead does not lock anyone out. */
function elapsedMs({ lastAt }: Failures, now: number): number {
  return Math.abs(now - lastAt);
}

function throttled(retryAfterMs: number): RidgeprintError {
  const seconds = String(Math.ceil(retryAfterMs / 1000));
  return new RidgeprintError("throttled", `too many attempts have failed; try again in ${seconds} s`, {
    retryAfterMs,
  });
}
