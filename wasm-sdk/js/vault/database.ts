import {
  type DBSchema,
  deleteDB,
  type IDBPDatabase,
  type IDBPTransaction,
  openDB,
  type StoreNames,
} from "idb";
import { throwIfAborted } from "../abort.js";
import type { Octets } from "../bytes.js";
import { isNamed, RidgeprintError, storageError } from "../errors.js";
import type { Failures } from "../protocol.js";
import type { Lock } from "./lock.js";

const VERSION = 2;

/** A slot is the keyed hash of an id. */
export interface Schema extends DBSchema {
  lock: { key: "lock"; value: Lock };
  /** Whole entries, by slot. `model` names each model of an entry's templates, with spaces between them. */
  entries: { key: string; value: { model: string; sealed: Octets }; indexes: { model: string } };
  /** Entries without their cells, by a serial number that only rises, so that a tab can fetch just the new ones. */
  summaries: { key: number; value: { slot: string; sealed: Octets }; indexes: { slot: string } };
  /** A random value, which is deleted whenever a summary is. */
  era: { key: "current"; value: string };
  /** Sealed model files, by identity. */
  models: { key: string; value: Octets };
  /** By slot, and the device's own. */
  failures: { key: string; value: Failures };
  /** Sealed, by stamp: each removal that was made here or has been applied here. */
  tombstones: { key: string; value: Octets };
  /** What sync has read or written, sealed once more, by collection and number. */
  commits: { key: [string, number]; value: Octets };
}

export type Transaction = IDBPTransaction<Schema, StoreNames<Schema>[], "readwrite">;

/** One tab's connection to a vault's IndexedDB database. */
export class Database {
  readonly name: string;
  readonly idb: IDBPDatabase<Schema>;
  /** Called once, however the connection ends. */
  onClose: ((destroyed: boolean) => void) | undefined;
  #closed: RidgeprintError | undefined;

  private constructor(name: string, idb: IDBPDatabase<Schema>) {
    this.name = name;
    this.idb = idb;
    idb.addEventListener("versionchange", ({ newVersion }) =>
      this.close(newVersion === null ? "destroyed" : "upgraded"),
    );
    idb.addEventListener("close", () => this.close("closed by the browser"));
  }

  static async open(name: string): Promise<Database> {
    const fullName = databaseName(name);
    try {
      return new Database(name, await openDB<Schema>(fullName, VERSION, { upgrade: createStores }));
    } catch (cause) {
      if (!isNamed(cause, "VersionError")) throw storageError(cause);
      throw new RidgeprintError(
        "invalid-vault",
        "a later release made this vault; upgrade Ridgeprint to open it",
      );
    }
  }

  /** Runs `work` in its turn among every tab's calls. A transaction would not last through the cryptography. */
  async inTurn<T>(mode: LockMode, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    try {
      return await navigator.locks.request(this.idb.name, { mode, ...(signal && { signal }) }, () => {
        this.throwIfClosed();
        return work();
      });
    } catch (cause) {
      throwIfAborted(signal);
      throw this.#closed ?? storageError(cause);
    }
  }

  /** All of the changes are on the disk when this resolves, and none is if it rejects. */
  async write(change: (transaction: Transaction) => Promise<unknown>): Promise<void> {
    const transaction = this.idb.transaction([...this.idb.objectStoreNames], "readwrite", {
      durability: "strict",
    });
    const changed = change(transaction).catch((error: unknown) => {
      if (!transaction.error) transaction.abort();
      throw error;
    });
    const [outcome, commit] = await Promise.allSettled([changed, transaction.done]);
    // Requests that were pending say only that they were aborted. The transaction knows why.
    if (outcome.status === "rejected") throw transaction.error ?? outcome.reason;
    if (commit.status === "rejected") throw commit.reason;
  }

  throwIfClosed(): void {
    if (this.#closed) throw this.#closed;
  }

  close(how = "closed"): void {
    if (this.#closed) return;
    this.#closed = new RidgeprintError("closed", `this vault was ${how}; open it again`);
    this.idb.close();
    this.onClose?.(how === "destroyed");
  }
}

export async function destroyDatabase(name: string): Promise<void> {
  try {
    await deleteDB(databaseName(name));
  } catch (cause) {
    throw storageError(cause);
  }
}

function databaseName(name: string): string {
  if (typeof indexedDB === "undefined" || !isSecureContext) {
    throw new RidgeprintError(
      "storage-unavailable",
      "a vault needs IndexedDB, in a browser page on HTTPS or localhost; elsewhere, store templates yourself",
    );
  }
  return `ridgeprint-vault:${name}`;
}

/** The first release's rows are read as they are, so its vaults need only the new stores. */
function createStores(idb: IDBPDatabase<Schema>, oldVersion: number): void {
  if (oldVersion < 1) {
    for (const name of ["lock", "era", "models", "failures"] as const) idb.createObjectStore(name);
    idb.createObjectStore("entries").createIndex("model", "model");
    idb.createObjectStore("summaries", { autoIncrement: true }).createIndex("slot", "slot");
  }
  for (const name of ["tombstones", "commits"] as const) idb.createObjectStore(name);
}
