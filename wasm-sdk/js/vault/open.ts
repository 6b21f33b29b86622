import { throwIfAborted } from "../abort.js";
import type { Connection } from "../connection.js";
import { isNamed, misuse, RidgeprintError } from "../errors.js";
import { Database } from "./database.js";
import { checkedPassphrase, type Keys } from "./keys.js";
import { createLock, type Lock, unlock } from "./lock.js";
import type { Vault, VaultOptions } from "./types.js";
import { OpenVault } from "./vault.js";

const OPTIONS = ["passphrase", "passkey", "persist", "throttle", "renew", "onDamage", "signal"];

export async function openVault(
  connection: Connection,
  model: string,
  name: string,
  options: VaultOptions,
): Promise<Vault> {
  connection.throwIfClosed();
  checkKeyOptions(options);
  const database = await Database.open(name);
  try {
    const keys = await database.inTurn("exclusive", options.signal, () => keysFor(database, options));
    return new OpenVault(connection, model, database, keys, options);
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Passing over `{ password }`, or a passphrase that is undefined, would quietly create a vault with a weaker key. */
function checkKeyOptions(options: VaultOptions): void {
  const unknown = Object.keys(options).find((option) => !OPTIONS.includes(option));
  if (unknown !== undefined) throw misuse(`a vault has no option ${unknown}; it has ${OPTIONS.join(", ")}`);
  if (!("passphrase" in options)) return;
  checkedPassphrase(options.passphrase);
  if (options.passkey) throw misuse("give a passphrase or a passkey, not both");
}

async function keysFor(database: Database, options: VaultOptions): Promise<Keys> {
  const stored = await database.idb.get("lock", "lock");
  // A new key must never be laid over entries whose own key has gone.
  const isNew = stored === undefined && (await database.idb.count("entries")) === 0;
  if (!isNew) {
    const keys = await unlock(stored, options);
    throwIfAborted(options.signal);
    return keys;
  }
  const { lock, keys } = await createLock(database.name, options);
  throwIfAborted(options.signal);
  await storeLock(database, lock);
  return keys;
}

/** Safari may refuse to store a key. One that it took and could not give back would lose every entry. */
async function storeLock(database: Database, lock: Lock): Promise<void> {
  try {
    await database.write(async (transaction) => {
      const store = transaction.objectStore("lock");
      await store.add(lock, "lock");
      if (!(await store.get("lock"))) throw new DOMException("the key cannot be read back", "DataCloneError");
    });
  } catch (cause) {
    if (!isNamed(cause, "DataCloneError")) throw cause;
    const message =
      "this browser cannot store a key, so no vault was made; open it with a passphrase or a passkey";
    throw new RidgeprintError("storage-unavailable", message, { cause });
  }
}
