import type { Bytes } from "../bytes.js";
import type { RidgeprintError } from "../errors.js";
import type { CallOptions, ExtractOptions, SearchOptions, VerifyOptions } from "../options.js";
import type { Print } from "../probe.js";
import type { Candidate, Comparison, Person } from "../types.js";

export interface GalleryOptions extends CallOptions {
  /** A file from `save` or `ridgeprint index` to copy into a gallery that does not exist yet. */
  from?: Blob | Bytes | undefined;
  /** `false` leaves it to you to call `requestPersistence`, for which Firefox prompts the user. */
  persist?: boolean | undefined;
  /** Told of the damage that a search passes over. The default is a warning in the console. */
  onDamage?: ((error: RidgeprintError) => void) | undefined;
}

export interface GalleryEntry {
  /** From 1 to 255 bytes of UTF-8. */
  id: string;
  print: Print;
}

export interface GalleryEnrollOptions extends ExtractOptions {
  /** The finger's name, such as "right-index". The default is "default". */
  finger?: string | undefined;
  /** Allows taking the place of this person's finger of that name. */
  replace?: boolean | undefined;
  /** Allows a finger that another person has. */
  allowDuplicate?: boolean | undefined;
}

export interface GalleryRemoveOptions extends CallOptions {
  /** Removes only the finger of this name. A person goes with their last finger. */
  finger?: string | undefined;
}

/** Many people, laid out for search. It is not encrypted. */
export interface Gallery {
  /** The identity of the model that the gallery was made with, and is searched with. */
  readonly model: string;
  /** How many people it holds. */
  readonly size: number;
  /** Stores a print under an id that is not in use, with no check of its quality or for a duplicate. */
  add(id: string, print: Print, options?: ExtractOptions): Promise<void>;
  /** Stores many, far faster. Each batch of 1,000 is stored whole or not at all. */
  add(entries: Iterable<GalleryEntry> | AsyncIterable<GalleryEntry>, options?: ExtractOptions): Promise<void>;
  /** Gives 1 to 10 touches of one finger to a person, who is new or keeps their others, by a vault's rules. */
  enroll(id: string, touches: readonly Print[], options?: GalleryEnrollOptions): Promise<Person>;
  /** Resolves to whether the person, or the finger, was there. */
  remove(id: string, options?: GalleryRemoveOptions): Promise<boolean>;
  /** Everybody, in order of id. */
  list(options?: CallOptions): Promise<Person[]>;
  /** Decides whether a print is of any finger of this person. */
  verify(id: string, print: Print, options?: VerifyOptions): Promise<Comparison>;
  /** The people most like this one, the best first. */
  search(print: Print, options?: SearchOptions): Promise<Candidate[]>;
  /** A copy of the gallery's file, which `openGallery` and `ridgeprint search` read. */
  save(options?: CallOptions): Promise<Blob>;
  /** Frees its memory, and lets another tab open it. A gallery with no name is gone. */
  close(): Promise<void>;
  /** Closes the gallery and erases its file. */
  destroy(): Promise<void>;
}
