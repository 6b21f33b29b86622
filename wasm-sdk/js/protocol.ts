// What passes between the engine and its worker.

import type { Failure } from "./errors.js";
import type { Source } from "./options.js";
import type {
  Assessment,
  Backend,
  Candidate,
  Comparison,
  Findings,
  GreyImage,
  Person,
  Region,
} from "./types.js";

/** An image as bytes. A file states its own size, so it has zeros there. */
export interface EncodedImage {
  encoding: "file" | "grey" | "packed" | "rgba";
  bytes: Uint8Array<ArrayBuffer>;
  width: number;
  height: number;
  dpi?: number | undefined;
  /** The resolution down a column, where it is not `dpi`. */
  dpiDown?: number | undefined;
  source?: Source | undefined;
}

export interface Assessed {
  assessment: Assessment;
  spare: Uint8Array<ArrayBuffer>;
}

/** What carries the pixels of a template's second view to those of its aligned picture. Only Rust reads it. */
export type SecondPose = object;

export interface Stages extends Findings {
  template: Uint8Array;
  secondPose: SecondPose | undefined;
}

/** The prints of one finger in a file. A card or a record may name it. */
export interface FingerPrints {
  finger: string | undefined;
  templates: Uint8Array[];
}

/** The outcome of a search. */
export interface Found {
  hits: Candidate[];
  damage: { id: string | undefined; problem: string }[];
}

/** The same in a vault. Each hit has the place of its best finger, and whether it may change what is stored. */
export interface FoundInVault extends Found {
  hits: (Candidate & { finger: number; confident: boolean })[];
  /** Why some finger could not be compared with the probe. */
  untried: string | undefined;
}

/** The recent failures of a person or a device. Only Rust reads them. */
export type Failures = object;

/** An attempt, once it has been counted. */
export interface Counted {
  /** The counts to save, by their place among those that were given. Nothing is left of one that is clear. */
  changed: { at: number; failures: Failures | undefined }[];
  shown: Candidate[];
  refusal: { message: string; retryAfterMs: number } | undefined;
}

/** A file in memory. A page that was never written is absent, and reads as zeros. */
export interface Pages {
  size: number;
  pages: Map<number, Uint8Array<ArrayBuffer>>;
}

/** Where a gallery's file is: under a name in the origin private file system, at a path in Node, or in memory. */
export type Place = string | Pages;

/** An entry's embeddings end to end, by the entry's serial number. */
export type Embeddings = Map<number, Uint8Array>;

/** All that a worker holds, kept outside wasm memory so that another worker can carry on from it. */
export interface WorkerState {
  models: Map<string, Uint8Array<ArrayBuffer>>;
  /** The weights that find fingertips, once a photo has needed them. */
  finder: Uint8Array | undefined;
  /** The decoders of all formats but PNG and BMP, once a file has needed them. */
  decoders: WebAssembly.Module | undefined;
  galleries: Map<number, { place: Place; model: string }>;
  indexes: Map<number, Embeddings>;
}

/** A `model` is the identity of one that was added. A `handle` is a number that the caller chose. */
export interface Methods {
  start(module: WebAssembly.Module, backend: Backend): Promise<void>;
  restore(state: WorkerState): void;

  /** Resolves to the model's identity. */
  addModel(file: Uint8Array<ArrayBuffer>): Promise<string>;
  modelFile(model: string): Uint8Array<ArrayBuffer>;
  /** What a `PageComparer` loads. */
  comparer(model: string): Promise<Uint8Array>;

  /** Without it, a call that is given a photo fails with the code `finder-missing`. */
  addFinder(model: string, file: Uint8Array): Promise<void>;
  /** Without them, a call that is given a file that needs them fails with the code `decoders-missing`. */
  addDecoders(module: WebAssembly.Module): void;

  decode(image: EncodedImage): GreyImage;
  /** The frame's buffer moves back, erased, to hold the next one. */
  assess(model: string, frame: EncodedImage): Promise<Assessed>;
  analyse(model: string, image: EncodedImage): Promise<Stages>;
  extract(model: string, image: EncodedImage): Promise<Uint8Array>;
  fingers(model: string, image: EncodedImage): Promise<FingerPrints[]>;
  compare(model: string, a: Uint8Array, b: Uint8Array, threshold: number | undefined): Promise<Comparison>;
  cosineThreshold(model: string, threshold: number | undefined): Promise<number | undefined>;
  regions(
    model: string,
    a: Uint8Array,
    b: Uint8Array,
    secondPoses: (SecondPose | undefined)[],
  ): Promise<Region[]>;

  /** Resolves to the fingers to store. */
  enrol(model: string, prints: FingerPrints[][], finger: string | undefined): Promise<FingerPrints[]>;
  /** Whether `touch` is what any of the `earlier` ones left on the reader. */
  isResidue(model: string, touch: Uint8Array, earlier: Uint8Array[]): Promise<boolean>;
  searchVault(
    model: string,
    probe: Uint8Array,
    /** Each finger's templates are end to end. */
    decrypted: { id: string; fingers: Uint8Array[] }[],
    among: number,
    top: number,
    threshold: number | undefined,
  ): Promise<FoundInVault>;
  /** Refuses names that one person's fingers cannot have. */
  checkFingers(names: string[]): void;
  /** A finger's templates after `touch` has matched them confidently, or nothing if they stay. */
  renew(model: string, templates: Uint8Array[], touch: Uint8Array): Promise<Uint8Array[] | undefined>;
  /** `counts` has the person's. */
  countVerify(counts: (Failures | undefined)[], match: boolean, now: number): Counted;
  /** `counts` has the device's, and then each hit's. */
  countIdentify(
    counts: (Failures | undefined)[],
    hits: Candidate[],
    among: number,
    threshold: number | undefined,
    now: number,
  ): Counted;
  updateIndex(handle: number, added: Embeddings, removed: number[]): void;
  /** The serial numbers of the entries that `searchVault` needs: at once, or `widened` after no match. */
  toDecrypt(handle: number, probe: Uint8Array, top: number, widened: boolean): number[];
  dropIndex(handle: number): void;

  openGallery(
    handle: number,
    name: string | undefined,
    from: Blob | undefined,
    model: string,
  ): Promise<{ model: string; size: number }>;
  /** Resolves to the gallery's new size. */
  addToGallery(handle: number, ids: string[], templates: Uint8Array): Promise<number>;
  enrolInGallery(
    handle: number,
    id: string,
    prints: FingerPrints[][],
    rules: { finger: string | undefined; replace: boolean; allowDuplicate: boolean },
  ): Promise<{ person: Person; size: number }>;
  removeFromGallery(
    handle: number,
    id: string,
    finger: string | undefined,
  ): Promise<{ found: boolean; size: number }>;
  listGallery(handle: number): Promise<[Person[], Found["damage"]]>;
  verifyInGallery(
    handle: number,
    id: string,
    probe: Uint8Array,
    threshold: number | undefined,
  ): Promise<Comparison>;
  searchGallery(
    handle: number,
    probe: Uint8Array,
    top: number,
    threshold: number | undefined,
  ): Promise<Found>;
  saveGallery(handle: number): Promise<Blob>;
  closeGallery(handle: number): void;
  destroyGallery(name: string): Promise<void>;
}

export type Result<M extends keyof Methods> = Awaited<ReturnType<Methods[M]>>;

export interface Request {
  id: number;
  method: keyof Methods;
  args: unknown[];
}

/** A worker's last message, after a trap or the loss of its GPU. */
export interface Crash {
  cause: string;
  /** The request that it was serving. */
  during: number | undefined;
  /** Absent if the worker stopped without a word. */
  state: WorkerState | undefined;
  /** Set if all that it lacked was the networks of a `paper` model. */
  needsPaper?: boolean;
}

export type Reply = { id: number; result: unknown } | { id: number; failure: Failure } | { crash: Crash };

/** The buffers to move with the state, because a gallery may be too large to copy. */
export function movable({ galleries }: WorkerState): ArrayBuffer[] {
  return [...galleries.values()].flatMap(({ place }) =>
    typeof place === "string" ? [] : [...place.pages.values()].map((page) => page.buffer),
  );
}
