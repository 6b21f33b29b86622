import { concat, type Octets, toHex, utf8 } from "../bytes.js";
import { isNamed, misuse } from "../errors.js";

/** Neither can be read out by a script. */
export interface Keys {
  cipher: CryptoKey;
  /** Hashes ids, so that a record can be found without its id being stored in the clear. */
  lookup: CryptoKey;
}

/** OWASP's figure for PBKDF2 with SHA-256. */
export const ITERATIONS = 600_000;
/** A damaged or hostile count must not keep the page busy for hours. */
export const MAX_ITERATIONS = 10_000_000;
const MIN_PASSPHRASE_LENGTH = 8;
const NONCE_LENGTH = 12;
export const TAG_LENGTH = 16;

const CIPHER = { name: "AES-GCM", length: 256 };
const LOOKUP = { name: "HMAC", hash: "SHA-256", length: 256 };

export function randomBytes(length: number): Octets {
  return crypto.getRandomValues(new Uint8Array(length));
}

export async function generateKeys(): Promise<Keys> {
  return {
    cipher: await crypto.subtle.generateKey(CIPHER, false, ["encrypt", "decrypt"]),
    lookup: await crypto.subtle.generateKey(LOOKUP, false, ["sign"]),
  };
}

export async function keysFromSecret(secret: BufferSource): Promise<Keys> {
  const root = await crypto.subtle.importKey("raw", secret, "HKDF", false, ["deriveKey"]);
  const derive = (purpose: string, algorithm: AesKeyGenParams, usages: KeyUsage[]): Promise<CryptoKey> => {
    const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: utf8(purpose) };
    return crypto.subtle.deriveKey(hkdf, root, algorithm, false, usages);
  };
  return {
    cipher: await derive("ridgeprint cipher", CIPHER, ["encrypt", "decrypt"]),
    lookup: await derive("ridgeprint lookup", LOOKUP, ["sign"]),
  };
}

export async function keysFromPassphrase(
  passphrase: string,
  salt: Octets,
  iterations: number,
): Promise<Keys> {
  // Keyboards differ in how they compose an accented letter.
  const text = utf8(passphrase.normalize("NFKC"));
  const material = await crypto.subtle.importKey("raw", text, "PBKDF2", false, ["deriveBits"]);
  const pbkdf2 = { name: "PBKDF2", hash: "SHA-256", salt, iterations };
  return keysFromSecret(await crypto.subtle.deriveBits(pbkdf2, material, 256));
}

export function checkedPassphrase(passphrase: unknown): string {
  if (typeof passphrase === "string") return passphrase;
  throw misuse("give the passphrase as a string");
}

export function newPassphrase(passphrase: string): string {
  if (checkedPassphrase(passphrase).length >= MIN_PASSPHRASE_LENGTH) return passphrase;
  throw misuse(`choose a passphrase of at least ${String(MIN_PASSPHRASE_LENGTH)} characters`);
}

/** The result opens only in the same `context`, so it cannot be moved to another record. */
export async function seal(keys: Keys, context: string, plain: Octets): Promise<Octets> {
  const iv = randomBytes(NONCE_LENGTH);
  const gcm = { name: CIPHER.name, iv, additionalData: utf8(context) };
  return concat([iv, new Uint8Array(await crypto.subtle.encrypt(gcm, keys.cipher, plain))]);
}

/** Gives nothing for a wrong key or context, or for anything but what `seal` made. */
export async function unseal(keys: Keys, context: string, sealed: unknown): Promise<Octets | undefined> {
  if (!(sealed instanceof Uint8Array) || sealed.length < NONCE_LENGTH + TAG_LENGTH) return undefined;
  const bytes = sealed as Octets;
  const gcm = { name: CIPHER.name, iv: bytes.subarray(0, NONCE_LENGTH), additionalData: utf8(context) };
  try {
    return new Uint8Array(await crypto.subtle.decrypt(gcm, keys.cipher, bytes.subarray(NONCE_LENGTH)));
  } catch (error) {
    // Any other failure is the browser's. Taken for damage, it would have `removeDamaged` delete a whole entry.
    if (isNamed(error, "OperationError")) return undefined;
    throw error;
  }
}

/** The key under which an id's records are stored. */
export async function slotOf(keys: Keys, id: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.sign(LOOKUP.name, keys.lookup, utf8(id)), 0, 16));
}
