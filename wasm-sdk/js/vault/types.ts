import type { Bytes } from "../bytes.js";
import type { RidgeprintError } from "../errors.js";
import type { CallOptions, ExtractOptions, SearchOptions, VerifyOptions } from "../options.js";
import type { Print } from "../probe.js";
import type { Template } from "../template.js";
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
  /** `false` stops confident matches from moving fingers to the engine's model. */
  renew?: boolean | undefined;
  /** Told of each damaged record that a call passes over. The default is a warning in the console. */
  onDamage?: ((error: RidgeprintError) => void) | undefined;
}

export interface FingerOptions extends CallOptions {
  /** The name of one of a person's fingers, such as `right-index`. Without it, the call is about the whole person. */
  finger?: string | undefined;
}

export interface EnrollOptions extends ExtractOptions, FingerOptions {
  /** Allows enrolling over that finger, or with no `finger`, over the whole person. */
  replace?: boolean | undefined;
  /** Allows a finger that is already enrolled under another id. */
  allowDuplicate?: boolean | undefined;
}

export interface SyncOptions extends CallOptions {
  /** Where `ridgeprint serve` is. */
  url: string | URL;
  token: string;
  /** The same on every device, and never sent. A new collection's must have at least 8 characters. */
  passphrase: string;
  /** Which of the server's collections to sync with: 1 to 64 of `a-z`, `0-9`, `-` and `_`. The default is `default`. */
  collection?: string | undefined;
}

/** An enrolment on this device that lost to another device's change before it could be sent. */
export interface SyncConflict {
  id: string;
  finger: string;
  outcome: "removed" | "replaced";
}

export interface SyncResult {
  /** How many people's changes went to the server. */
  sent: number;
  /** How many people changed here. */
  received: number;
  conflicts: SyncConflict[];
}

/** What one write did, in any tab. */
export interface VaultChange {
  /** The ids that are new, or whose fingers have changed. */
  changed: string[];
  removed: string[];
  /** Whether the whole vault is being erased. Nothing follows this. */
  destroyed: boolean;
}

export interface ImportOptions extends CallOptions {
  /** Lets the export's entries take the place of those with the same ids. */
  replace?: boolean | undefined;
}

/** One of a person's fingers, or hands. */
export interface VaultFinger {
  /** `default`, if it was given none. */
  name: string;
  /** How many different touches are stored. */
  touches: number;
  /** That of the best touch, from 0 to 100. */
  quality: number;
  enrolledAt: Date;
  /** The identity of the model whose templates it can be compared with. */
  model: string;
  /** Whether it has no full template of the engine's model yet. It still works, and moves by itself. */
  due: boolean;
}

/** One person. The figures are those of all their fingers: the sum, the best, the latest, and any that is due. */
export interface VaultEntry extends Omit<VaultFinger, "name"> {
  id: string;
  /** In order of name. */
  fingers: VaultFinger[];
}

/** Enrolled people, encrypted in IndexedDB. Calls may overlap, in one tab or several. */
export interface Vault {
  /** Whether, on opening, the browser agreed not to evict this origin's storage. It may ask the user first. */
  readonly persistent: Promise<boolean>;
  /** Stores 1 to 10 touches of one finger, under an id of 1 to 255 bytes of UTF-8. Three is a good number. */
  enroll(id: string, touches: readonly Print[], options?: EnrollOptions): Promise<VaultEntry>;
  /** Decides whether a print is of any finger enrolled under this id. */
  verify(id: string, print: Print, options?: VerifyOptions): Promise<Comparison>;
  /** The entries most like a print, the best first. */
  identify(print: Print, options?: SearchOptions): Promise<Candidate[]>;
  /** Every entry, in order of id. */
  list(options?: CallOptions): Promise<VaultEntry[]>;
  /** The entries with a finger that has not moved to the engine's model, or from a minutiae record, yet. */
  due(options?: CallOptions): Promise<VaultEntry[]>;
  /** The stored templates of a person, or of one finger. They are biometric data. */
  templates(id: string, options?: FingerOptions): Promise<Template[]>;
  /** Removes a person or one finger, and resolves to whether it was there. */
  remove(id: string, options?: FingerOptions): Promise<boolean>;
  /** Reads every record, deletes those that are damaged, and resolves to how many they were. */
  removeDamaged(options?: CallOptions): Promise<number>;
  /** Every entry, with the models that they need, encrypted under a passphrase of at least 8 characters. */
  export(passphrase: string, options?: CallOptions): Promise<Blob>;
  /** Adds all of an export's entries or none, and resolves to how many. */
  import(file: Blob | Bytes, passphrase: string, options?: ImportOptions): Promise<number>;
  /** Exchanges changes with other devices, through a server that sees only ciphertext. */
  sync(options: SyncOptions): Promise<SyncResult>;
  /** Calls `listener` after each change, in this tab or another, until the function that it returns is called. */
  onChange(listener: (change: VaultChange) => void): () => void;
  /** Forgets the key. Later calls fail with `closed`. */
  close(): void;
  /** Closes the vault in every tab, and erases it with its key. */
  destroy(): Promise<void>;
}
