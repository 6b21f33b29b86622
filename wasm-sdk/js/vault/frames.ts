// The container of an export: a header, then numbered frames, each sealed by itself. docs/vault.md has the layout.

import { concat, type Octets, toHex, u32, u32At, utf8 } from "../bytes.js";
import { RidgeprintError } from "../errors.js";
import {
  ITERATIONS,
  type Keys,
  keysFromPassphrase,
  MAX_ITERATIONS,
  randomBytes,
  seal,
  unseal,
} from "./keys.js";

const MAGIC = "RPV\0";
const VERSION = 2;
const SALT_AT = 12;
const HEADER_LENGTH = 44;
const READ_AHEAD = 4 << 20;

export function invalidExport(cause: string): RidgeprintError {
  return new RidgeprintError("invalid-export", `not a valid vault export, so nothing was imported: ${cause}`);
}

function context(header: Octets, frame: number): string {
  return `${toHex(header)} ${String(frame)}`;
}

export class FrameWriter {
  readonly #header: Octets;
  readonly #keys: Keys;
  readonly #parts: Blob[] = [];
  #next = 1;

  private constructor(header: Octets, keys: Keys) {
    this.#header = header;
    this.#keys = keys;
  }

  static async create(passphrase: string): Promise<FrameWriter> {
    const salt = randomBytes(HEADER_LENGTH - SALT_AT);
    const header = concat([utf8(MAGIC), u32(VERSION), u32(ITERATIONS), salt]);
    return new FrameWriter(header, await keysFromPassphrase(passphrase, salt, ITERATIONS));
  }

  async append(frames: Octets[]): Promise<void> {
    const sealed = await Promise.all(frames.map((frame) => this.#seal(this.#next++, frame)));
    this.#parts.push(new Blob([concat(sealed.flat())]));
  }

  /** The first frame comes last, because it counts the others. */
  async finish(first: Octets): Promise<Blob> {
    const parts = [this.#header, ...(await this.#seal(0, first)), ...this.#parts];
    return new Blob(parts, { type: "application/octet-stream" });
  }

  async #seal(number: number, frame: Octets): Promise<Octets[]> {
    const sealed = await seal(this.#keys, context(this.#header, number), frame);
    return [u32(sealed.length), sealed];
  }
}

/** Reads a file from start to end without holding all of it. */
class Cursor {
  readonly #file: Blob;
  #at = 0;
  #ahead = new Uint8Array();

  constructor(file: Blob) {
    this.#file = file;
  }

  get atEnd(): boolean {
    return this.#at === this.#file.size;
  }

  async take(length: number): Promise<Octets> {
    if (this.#at + length > this.#file.size) throw invalidExport("it is cut short or damaged; copy it again");
    if (length > this.#ahead.length) {
      const next = this.#file.slice(this.#at, this.#at + Math.max(length, READ_AHEAD));
      this.#ahead = new Uint8Array(await next.arrayBuffer());
    }
    const taken = this.#ahead.subarray(0, length);
    this.#ahead = this.#ahead.subarray(length);
    this.#at += length;
    return taken;
  }
}

/** The frames of a file, decrypted, `count` at a time. */
export async function* readFrames(file: Blob, passphrase: string, count: number): AsyncGenerator<Octets[]> {
  if ((await file.slice(0, 4).text()) !== MAGIC) throw invalidExport("it does not start as one does");
  const cursor = new Cursor(file);
  const header = await cursor.take(HEADER_LENGTH);
  const [version, iterations] = [u32At(header, 4), u32At(header, 8)];
  if (version < 1 || version > VERSION)
    throw invalidExport(`it has format version ${String(version)}; upgrade Ridgeprint to read it`);
  if (iterations < 1 || iterations > MAX_ITERATIONS)
    throw invalidExport("its header is damaged; copy it again");
  const keys = await keysFromPassphrase(passphrase, header.slice(SALT_AT), iterations);

  let next = 0;
  const open = async (sealed: Octets): Promise<Octets> => {
    const number = next++;
    const frame = await unseal(keys, context(header, number), sealed);
    if (frame) return frame;
    if (number > 0) throw invalidExport("it is damaged; copy it again");
    throw new RidgeprintError(
      "wrong-key",
      "that is not the export's passphrase, or its start is damaged; try again",
    );
  };
  do {
    // The first frame goes alone, since it tells a wrong passphrase from damage.
    const sealed: Octets[] = [];
    do sealed.push(await cursor.take(u32At(await cursor.take(4), 0)));
    while (next > 0 && sealed.length < count && !cursor.atEnd);
    yield await Promise.all(sealed.map(open));
  } while (!cursor.atEnd);
}
