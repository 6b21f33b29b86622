// What the server is given, and how each piece is bound to its place. docs/sync.md has the layout.

import { concat, type Octets, toHex, u32, u32At } from "../../bytes.js";
import { RidgeprintError } from "../../errors.js";
import { pack, unpack } from "../entry.js";
import {
  ITERATIONS,
  type Keys,
  keysFromPassphrase,
  MAX_ITERATIONS,
  newPassphrase,
  randomBytes,
  seal,
  TAG_LENGTH,
  unseal,
} from "../keys.js";
import type { Commit } from "./collection.js";
import { tampered } from "./host.js";

const VERSION = 1;
const SALT_AT = 8;
const PROOF_AT = 40;

/** Without the key, no other commit that opens can be given the same tag. */
export function tagOf(sealed: Octets): string {
  return toHex(sealed.subarray(-TAG_LENGTH));
}

/** The key of one collection. Its header, which is commit 0, says how to derive it. */
export class Cipher {
  readonly header: Octets;
  readonly #keys: Keys;

  private constructor(header: Octets, keys: Keys) {
    this.header = header;
    this.#keys = keys;
  }

  static async create(collection: string, passphrase: string): Promise<Cipher> {
    const salt = randomBytes(PROOF_AT - SALT_AT);
    const keys = await keysFromPassphrase(newPassphrase(passphrase), salt, ITERATIONS);
    const proof = await seal(keys, `collection ${collection}`, new Uint8Array());
    return new Cipher(concat([u32(VERSION), u32(ITERATIONS), salt, proof]), keys);
  }

  static async open(collection: string, passphrase: string, header: Octets): Promise<Cipher> {
    if (header.length >= PROOF_AT && u32At(header, 0) !== VERSION)
      throw new RidgeprintError("sync-refused", "a later release made this collection; upgrade Ridgeprint");
    const iterations = header.length >= PROOF_AT ? u32At(header, 4) : 0;
    if (iterations < ITERATIONS || iterations > MAX_ITERATIONS)
      throw tampered("altered the collection's header");
    const keys = await keysFromPassphrase(passphrase, header.slice(SALT_AT, PROOF_AT), iterations);
    if (await unseal(keys, `collection ${collection}`, header.subarray(PROOF_AT)))
      return new Cipher(header, keys);
    throw new RidgeprintError(
      "wrong-key",
      "that is not this collection's passphrase; nothing was changed, so try again",
    );
  }

  /** `after` is the tag of the commit before. */
  sealCommit(after: string, commit: Commit): Promise<Octets> {
    return seal(this.#keys, `commit ${after}`, pack(commit));
  }

  async unsealCommit(after: string, sealed: Octets): Promise<Commit> {
    const plain = await unseal(this.#keys, `commit ${after}`, sealed);
    if (!plain) throw tampered("altered, moved or left out a change");
    return unpack(plain)[0] as Commit;
  }

  sealRecord(commitId: string, place: number, plain: Octets): Promise<Octets> {
    return seal(this.#keys, `record ${commitId} ${String(place)}`, plain);
  }

  unsealRecord(commitId: string, place: number, sealed: Octets | undefined): Promise<Octets | undefined> {
    return unseal(this.#keys, `record ${commitId} ${String(place)}`, sealed);
  }
}
