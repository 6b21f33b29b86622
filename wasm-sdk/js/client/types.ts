import type { Bytes } from "../bytes.js";
import type { GalleryEnrollOptions, GalleryRemoveOptions } from "../gallery/types.js";
import type { CallOptions, SearchOptions, VerifyOptions } from "../options.js";
import type { Template } from "../template.js";
import type { Candidate, Comparison, Person } from "../types.js";

export interface ClientOptions {
  /** Where `ridgeprint serve` answers. It may have a path, as behind a proxy. */
  url: string | URL;
  token: string;
}

/** A template, or any file that the server reads: as a blob, as bytes, as base64 or as a `data:` URL. */
export type SentPrint = Template | Blob | Bytes | string;

export interface ClientIdentifyOptions extends SearchOptions {
  /** For a caller with the main token and several readers: which of them a failure slows down. */
  device?: string | undefined;
}

export interface ClientListOptions extends CallOptions {
  /** Gives only those with a finger that is due. */
  due?: boolean | undefined;
}

export interface Enrolled extends Person {
  /** For a card: a line for each of its images that gave no template. */
  skipped?: string[];
}

/** The calls of `ridgeprint serve`. It needs no engine, and fails with the server's own codes. */
export interface Client {
  /** Gives 1 to 10 touches of one finger to a person, who is new or keeps their others. */
  enroll(id: string, touches: readonly SentPrint[], options?: GalleryEnrollOptions): Promise<Enrolled>;
  /** Decides whether a print is of any finger of this person. */
  verify(id: string, print: SentPrint, options?: VerifyOptions): Promise<Comparison>;
  /** The people most like a print, the best first. `top` is at most 100. */
  identify(print: SentPrint, options?: ClientIdentifyOptions): Promise<Candidate[]>;
  /** The person with this id, if there is one. */
  get(id: string, options?: CallOptions): Promise<Person | undefined>;
  /** Everybody, fetched a page at a time. */
  list(options?: ClientListOptions): Promise<Person[]>;
  /** Resolves to whether the person, or the finger, was there. */
  remove(id: string, options?: GalleryRemoveOptions): Promise<boolean>;
  /** The gallery's model, for `createEngine({ model })`. The server takes only its templates. */
  model(options?: CallOptions): Promise<Blob>;
}
