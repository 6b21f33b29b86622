import { buf as crc32 } from "crc-32";
import { type Bytes, copyOf, isBytes } from "./bytes.js";
import { RidgeprintError } from "./errors.js";

// The part of the layout in docs/formats.md that must be read without an engine.
const MAGIC = 0x52505400;
const VERSION = 1;
const LENGTH = 4096;
const MODEL = [8, 24] as const;
const EMBEDDING_AT = 60;
const EMBEDDING_LENGTH = 512;

/** A print, reduced to what is needed to compare it. It is biometric data: store it as such. */
export class Template {
  /** 512 values, of unit length. Compare two by their dot product, or put them in a vector database. */
  readonly embedding: Float32Array;
  /** The identity of the model that made this template, and the only one that can compare it. */
  readonly model: string;
  readonly #bytes: Uint8Array;

  private constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.model = Array.from(bytes.subarray(...MODEL), (byte) => byte.toString(16).padStart(2, "0")).join("");
    const steps = new Int8Array(bytes.buffer, EMBEDDING_AT, EMBEDDING_LENGTH);
    const length = Math.hypot(...steps);
    this.embedding = Float32Array.from(steps, (step) => step / length);
  }

  /** Reads the bytes of {@link toBytes} or of a `.rpt` file. */
  static fromBytes(source: Bytes): Template {
    const invalid = (cause: string): Error =>
      new RidgeprintError("invalid-template", `not a valid template: ${cause}`);
    if (!isBytes(source)) throw invalid("give its bytes, as a Uint8Array or an ArrayBuffer");
    const bytes = copyOf(source);
    const view = new DataView(bytes.buffer);
    if (bytes.length < 8 || view.getUint32(0) !== MAGIC)
      throw invalid("it does not start as a Ridgeprint template does");
    const version = view.getUint16(4, true);
    if (version !== VERSION)
      throw invalid(`it has format version ${String(version)}; upgrade Ridgeprint to read it`);
    if (bytes.length !== LENGTH)
      throw invalid(`it has ${String(bytes.length)} bytes instead of ${String(LENGTH)}`);
    if (crc32(bytes.subarray(0, -4)) !== view.getInt32(LENGTH - 4, true))
      throw invalid("it is damaged, for its checksum is wrong");
    return new Template(bytes);
  }

  /** The same 4,096 bytes as a `.rpt` file. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice();
  }
}
