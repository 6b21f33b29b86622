import { buf as crc32 } from "crc-32";
import { fromBase64, toBase64 } from "./base64.js";
import { type Bytes, copyOf, isBytes, toHex } from "./bytes.js";
import { RidgeprintError } from "./errors.js";

// The part of the layout in docs/formats.md that must be read without an engine. It is held to the same
// checks as the parser in Rust by tests/fixtures/invalid-templates.json.
const MAGIC = 0x52505400;
const RECORD_VERSION = 3;
const VERSIONS = [1, 2, RECORD_VERSION];
/** For each finger. */
const TEMPLATE_LENGTH = 4096;
const MODEL = [8, 24] as const;
const QUALITY_AT = 6;
const COUNTS_AT = 24;
/** How many fingers the picture showed, this one's rank among them, and how many more follow it. */
const [SHOWN_AT, RANK_AT, FOLLOWING_AT] = [40, 41, 42];
const HAND_FINGERS = 4;
/** The number of impressions that have minutiae, and then how many each has. */
const MINUTIAE_COUNTS_AT = 43;
const MINUTIA_LENGTH = 4;
const EMBEDDING_AT = 60;
export const EMBEDDING_LENGTH = 512;
const CELLS_AT = EMBEDDING_AT + EMBEDDING_LENGTH;
const CELL_LENGTH = 10;
const MAX_CELLS = 352;

/** The embedding in a template's bytes, as it is stored. */
export function embeddingBytes(template: Uint8Array): Uint8Array {
  return template.subarray(EMBEDDING_AT, EMBEDDING_AT + EMBEDDING_LENGTH);
}

export function modelOf(template: Uint8Array): string {
  return toHex(template.subarray(...MODEL));
}

export function qualityOf(template: Uint8Array): number {
  return template[QUALITY_AT] ?? 0;
}

/** Whether a template's bytes were made from a standard minutiae record. */
export function isRecord(template: Uint8Array): boolean {
  return template[4] === RECORD_VERSION;
}

function statedLength(template: Uint8Array): number {
  return TEMPLATE_LENGTH * (1 + (template[FOLLOWING_AT] ?? 0));
}

/** The templates that lie end to end in `bytes`. */
export function splitTemplates(bytes: Uint8Array): Uint8Array[] {
  const templates: Uint8Array[] = [];
  for (let rest = bytes; rest.length > 0; rest = rest.subarray(statedLength(rest)))
    templates.push(rest.subarray(0, statedLength(rest)));
  return templates;
}

/** The bytes of each finger in a template's. */
export function fingersOf(template: Uint8Array): Uint8Array[] {
  return Array.from({ length: template.length / TEMPLATE_LENGTH }, (_, index) =>
    template.subarray(index * TEMPLATE_LENGTH, (index + 1) * TEMPLATE_LENGTH),
  );
}

function describesAPrint(bytes: Uint8Array, view: DataView): boolean {
  const [first, second] = [view.getUint16(COUNTS_AT, true), view.getUint16(COUNTS_AT + 2, true)];
  if ((first === 0 && second > 0) || first + second > MAX_CELLS || qualityOf(bytes) > 100) return false;
  const [shown, rank] = [view.getUint8(SHOWN_AT), view.getUint8(RANK_AT)];
  if (shown + rank > 0 && (shown < 2 || shown > HAND_FINGERS || rank >= shown)) return false;
  const [impressions = 0, ...counts] = bytes.subarray(MINUTIAE_COUNTS_AT, EMBEDDING_AT);
  const minutiae = counts.slice(0, impressions).reduce((sum, count) => sum + count, 0);
  if (impressions > counts.length || minutiae * MINUTIA_LENGTH > (MAX_CELLS - first - second) * CELL_LENGTH)
    return false;
  const place = (cell: number): number => view.getUint16(CELLS_AT + cell * CELL_LENGTH, true) & 0x3ff;
  for (let cell = 1; cell < first + second; cell++)
    if (cell !== first && place(cell) <= place(cell - 1)) return false;
  return embeddingBytes(bytes).some((value) => value !== 0);
}

function invalid(cause: string): Error {
  return new RidgeprintError("invalid-template", `not a valid template: ${cause}`);
}

function checkFinger(bytes: Uint8Array): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 8 || view.getUint32(0) !== MAGIC)
    throw invalid("it does not start as a Ridgeprint template does");
  const version = view.getUint16(4, true);
  if (!VERSIONS.includes(version))
    throw invalid(`it has format version ${String(version)}; upgrade Ridgeprint to read it`);
  if (bytes.length !== TEMPLATE_LENGTH)
    throw invalid(`it has ${String(bytes.length)} bytes instead of ${String(TEMPLATE_LENGTH)}`);
  if (crc32(bytes.subarray(0, -4)) !== view.getInt32(TEMPLATE_LENGTH - 4, true))
    throw invalid("it is damaged, for its checksum is wrong");
  if (!describesAPrint(bytes, view)) throw invalid("it does not describe a print");
}

/** They must be of one model and one picture, each in a place of its own, the clearest first. */
function areOneHand(fingers: Uint8Array[]): boolean {
  const rank = (finger: Uint8Array): number => finger[RANK_AT] ?? 0;
  const order = (finger: Uint8Array): number => rank(finger) - HAND_FINGERS * qualityOf(finger);
  const origin = (finger: Uint8Array): string => String([finger.subarray(...MODEL), finger[SHOWN_AT]]);
  const precedes = (earlier: Uint8Array, later: Uint8Array): boolean =>
    origin(earlier) === origin(later) && rank(earlier) !== rank(later) && order(earlier) < order(later);
  return fingers.every(
    (finger, index) =>
      finger[FOLLOWING_AT] === fingers.length - 1 - index &&
      fingers.slice(0, index).every((earlier) => precedes(earlier, finger)),
  );
}

export function checkTemplate(bytes: Uint8Array): void {
  checkFinger(bytes.subarray(0, TEMPLATE_LENGTH));
  if (bytes.length !== statedLength(bytes))
    throw invalid(`it has ${String(bytes.length)} bytes instead of ${String(statedLength(bytes))}`);
  const fingers = fingersOf(bytes);
  fingers.slice(1).forEach(checkFinger);
  if (!areOneHand(fingers)) throw invalid("its fingers are not those of one hand");
}

/**
 * A print, reduced to what is needed to compare it. It is biometric data: store it as such. That of a hand or a slap
 * holds up to four fingers, and has the quality and the embedding of the clearest.
 */
export class Template {
  /** The identity of the model that made this template, and the only one that can compare it. */
  readonly model: string;
  /** From 0 to 100: how much of the print another impression could confirm. */
  readonly quality: number;
  /** How many fingers it holds, from 1 to 4. */
  readonly fingers: number;
  /** Whether it was made from a standard minutiae record. Its embedding then says nothing of the finger. */
  readonly isRecord: boolean;
  readonly #bytes: Uint8Array;
  #embedding: Float32Array | undefined;

  private constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.model = modelOf(bytes);
    this.isRecord = isRecord(bytes);
    this.quality = qualityOf(bytes);
    this.fingers = bytes.length / TEMPLATE_LENGTH;
  }

  /** 512 values, of unit length. Compare two by their dot product, or put them in a vector database. */
  get embedding(): Float32Array {
    // Made on demand, because filling a gallery reads many templates and none of these.
    if (!this.#embedding) {
      const steps = new Int8Array(embeddingBytes(this.#bytes));
      const length = Math.hypot(...steps);
      this.#embedding = Float32Array.from(steps, (step) => step / length);
    }
    return this.#embedding;
  }

  /** Reads the bytes of {@link toBytes} or of a `.rpt` file. */
  static fromBytes(source: Bytes): Template {
    if (!isBytes(source)) throw invalid("give its bytes, as a Uint8Array or an ArrayBuffer");
    const bytes = copyOf(source);
    checkTemplate(bytes);
    return new Template(bytes);
  }

  /** The same bytes as a `.rpt` file: 4,096 for each finger. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice();
  }

  /** Reads what `JSON.parse` gives for a template that went through `JSON.stringify`. */
  static fromJSON(json: string): Template {
    let bytes: Uint8Array;
    try {
      bytes = fromBase64(json);
    } catch {
      throw invalid("give the base64 string that JSON.parse returns for it");
    }
    return Template.fromBytes(bytes);
  }

  /** Its bytes in base64, which `JSON.stringify` writes, and the HTTP service takes as a print. */
  toJSON(): string {
    return toBase64(this.#bytes);
  }
}
