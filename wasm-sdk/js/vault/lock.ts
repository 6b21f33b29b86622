// How a vault's keys are come by, and the proof that they are the right ones.

import type { Octets } from "../bytes.js";
import { RidgeprintError } from "../errors.js";
import {
  generateKeys,
  ITERATIONS,
  type Keys,
  keysFromPassphrase,
  keysFromSecret,
  newPassphrase,
  randomBytes,
  seal,
  unseal,
} from "./keys.js";
import { createPasskey, passkeySecret } from "./passkey.js";
import type { VaultOptions } from "./types.js";

type Recipe =
  | { kind: "device"; keys: Keys }
  | { kind: "passphrase"; salt: Octets; iterations: number }
  | { kind: "passkey"; salt: Octets; credential: Octets };

export type Lock = Recipe & { proof: Octets };

const HOW_TO_OPEN = {
  device: "has a key that the browser keeps; open it with no passphrase or passkey",
  passphrase: "has a passphrase; open it with { passphrase }",
  passkey: "has a passkey; open it with { passkey: true }",
};

export async function createLock(name: string, options: VaultOptions): Promise<{ lock: Lock; keys: Keys }> {
  const [recipe, keys] = await createKeys(name, options);
  return { lock: { ...recipe, proof: await seal(keys, "lock", new Uint8Array()) }, keys };
}

async function createKeys(
  name: string,
  { passphrase, passkey, signal }: VaultOptions,
): Promise<[Recipe, Keys]> {
  const salt = randomBytes(32);
  if (passphrase !== undefined) {
    const keys = await keysFromPassphrase(newPassphrase(passphrase), salt, ITERATIONS);
    return [{ kind: "passphrase", salt, iterations: ITERATIONS }, keys];
  }
  if (passkey) {
    const { credential, secret } = await createPasskey(name, salt, signal);
    return [{ kind: "passkey", salt, credential }, await keysFromSecret(secret)];
  }
  const keys = await generateKeys();
  return [{ kind: "device", keys }, keys];
}

export async function unlock(lock: Lock | null | undefined, options: VaultOptions): Promise<Keys> {
  if (lock === null) throw unreadableLock();
  if (!lock || !isWhole(lock)) throw damagedLock();
  const offered = options.passphrase !== undefined ? "passphrase" : options.passkey ? "passkey" : "device";
  if (offered !== lock.kind) throw new RidgeprintError("wrong-key", `this vault ${HOW_TO_OPEN[lock.kind]}`);
  const keys = await keysOf(lock, options);
  if (await unseal(keys, "lock", lock.proof)) return keys;
  if (lock.kind === "device") throw damagedLock();
  throw new RidgeprintError(
    "wrong-key",
    `that is not this vault's ${lock.kind}; nothing was changed, so try again`,
  );
}

/** Damage is judged from the record alone, so that no failure to use it can lead anyone to destroy the vault. */
function isWhole(lock: Lock): boolean {
  const areBytes = (...values: unknown[]): boolean => values.every((value) => value instanceof Uint8Array);
  switch (lock.kind) {
    case "device": {
      const keys = lock.keys as Partial<Keys> | undefined;
      return areBytes(lock.proof) && keys?.cipher instanceof CryptoKey && keys.lookup instanceof CryptoKey;
    }
    case "passphrase":
      return areBytes(lock.proof, lock.salt) && Number.isInteger(lock.iterations) && lock.iterations > 0;
    case "passkey":
      return areBytes(lock.proof, lock.salt, lock.credential);
    default:
      return false;
  }
}

async function keysOf(lock: Lock, { passphrase = "", signal }: VaultOptions): Promise<Keys> {
  switch (lock.kind) {
    case "device":
      return lock.keys;
    case "passphrase":
      return keysFromPassphrase(passphrase, lock.salt, lock.iterations);
    case "passkey":
      return keysFromSecret(await passkeySecret(lock.credential, lock.salt, signal));
  }
}

/** Null is never stored. A browser gives it for a value that it cannot rebuild, such as a key that it cannot unwrap. */
function unreadableLock(): RidgeprintError {
  return new RidgeprintError(
    "storage-failed",
    "the browser could not read this vault's key; nothing was changed, so unlock the device or restart the browser, and try again",
  );
}

function damagedLock(): RidgeprintError {
  return new RidgeprintError(
    "invalid-vault",
    "the record of this vault's key is missing or damaged; call destroyVault, then import an export",
  );
}
