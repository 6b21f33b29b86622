import { throwIfAborted } from "../abort.js";
import type { Connection } from "../connection.js";
import { misuse } from "../errors.js";
import { Database } from "./database.js";
import { checkedPassphrase, type Keys } from "./keys.js";
import { createLock, unlock } from "./lock.js";
import type { Vault, VaultOptions } from "./types.js";
import { OpenVault } from "./vault.js";

const OPTIONS = ["passphrase", "passkey", "throttle", "onDamage", "signal"];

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
  await database.write((transaction) => transaction.objectStore("lock").add(lock, "lock"));
  return keys;
}
