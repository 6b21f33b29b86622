import type { Bytes } from "../bytes.js";
import type { RidgeprintError } from "../errors.js";
import type { CallOptions, ExtractOptions, SearchOptions, VerifyOptions } from "../options.js";
import type { Print } from "../probe.js";
import type { Candidate, Comparison } from "../types.js";

/** With neither `passphrase` nor `passkey`, the browser keeps a key that scripts cannot read out. */
export interface VaultOptions extends CallOptions {
  /** Derives the key from this. A new vault's must have at least 8 characters. */
  passphrase?: string;
  /** Derives the key from a passkey, which is created with the vault. Open it in answer to a click. */
  passkey?: boolean | undefined;
  /** `false` leaves it to you to call `requestPersistence`, for which Firefox prompts the user. */
  persist?: boolean | undefined;
  /** `false` stops slowing down repeated failures. */
  throttle?: boolean | undefined;
  /** Told of each damaged record that a call passes over. The default is a warning in the console. */
  onDamage?: ((error: RidgeprintError) => void) | undefined;
}

export interface EnrollOptions extends ExtractOptions {
  /** Allows enrolling over an id that is in use. */
  replace?: boolean | undefined;
}

export interface ImportOptions extends CallOptions {
  /** Lets the export's entries take the place of those with the same ids. */
  replace?: boolean | undefined;
}

/** One enrolled finger. */
export interface VaultEntry {
  id: string;
  /** How many different touches are stored. */
  touches: number;
  /** That of the best touch, from 0 to 100. */
  quality: number;
  enrolledAt: Date;
  /** The identity of the model that it was enrolled with, and is compared with. */
  model: string;
  /** Whether that is not the engine's model. The entry still works; enrol it again when convenient. */
  due: boolean;
}

/** Enrolled fingers, encrypted in IndexedDB. Calls may overlap, in one tab or several. */
export interface Vault {
  /** Whether, on opening, the browser agreed not to evict this origin's storage. It may ask the user first. */
  readonly persistent: Promise<boolean>;
  /** Stores 1 to 10 touches of one finger, under an id of 1 to 255 bytes of UTF-8. Three is a good number. */
  enroll(id: string, touches: readonly Print[], options?: EnrollOptions): Promise<VaultEntry>;
  /** Decides whether a print is of the finger enrolled under this id. */
  verify(id: string, print: Print, options?: VerifyOptions): Promise<Comparison>;
  /** The entries most like a print, the best first. */
  identify(print: Print, options?: SearchOptions): Promise<Candidate[]>;
  /** Every entry, in order of id. */
  list(options?: CallOptions): Promise<VaultEntry[]>;
  /** The entries that are due for enrolling again, because they are another model's. */
  due(options?: CallOptions): Promise<VaultEntry[]>;
  /** Resolves to whether the id was there. */
  remove(id: string, options?: CallOptions): Promise<boolean>;
  /** Reads every record, deletes those that are damaged, and resolves to how many they were. */
  removeDamaged(options?: CallOptions): Promise<number>;
  /** Every entry, with the models that they need, encrypted under a passphrase of at least 8 characters. */
  export(passphrase: string, options?: CallOptions): Promise<Blob>;
  /** Adds all of an export's entries or none, and resolves to how many. */
  import(file: Blob | Bytes, passphrase: string, options?: ImportOptions): Promise<number>;
  /** Forgets the key. Later calls fail with `closed`. */
  close(): void;
  /** Closes the vault in every tab, and erases it with its key. */
  destroy(): Promise<void>;
}
