import { misuse } from "./errors.js";

/** Bytes in either of the forms that web APIs give them. */
export type Bytes = ArrayBuffer | ArrayBufferView;

/** Bytes that are not in shared memory, as WebCrypto and Blob demand. */
export type Octets = Uint8Array<ArrayBuffer>;

/** This holds for values from another frame too, where `instanceof` does not. */
export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || Object.prototype.toString.call(value) === "[object ArrayBuffer]";
}

/** A copy, so that the caller may reuse its buffer at once, as a reader's capture loop does. */
export function copyOf(bytes: Bytes, spare?: Octets): Uint8Array<ArrayBuffer> {
  const view = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
  if (spare?.length !== view.length) return view.slice();
  spare.set(view);
  return spare;
}

/** A file in either form as a Blob, which no caller can change. */
export function toBlob(file: Blob | Bytes): Blob {
  if (isBytes(file)) return new Blob([copyOf(file)]);
  if (isBlob(file)) return file;
  throw misuse("give the file as a Blob, a Uint8Array or an ArrayBuffer");
}

export function isBlob(value: unknown): value is Blob {
  return typeof value === "object" && value !== null && "arrayBuffer" in value && "slice" in value;
}

export function concat(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export function toHex(bytes: Uint8Array): string {
  let hex = "";
  for (const byte of bytes) hex += HEX[byte] as string;
  return hex;
}

const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

/** Little-endian. */
export function u32(value: number): Octets {
  const bytes = new Uint8Array(4);
  new DataView(bytes.buffer).setUint32(0, value, true);
  return bytes;
}

export function u32At(bytes: Uint8Array, at: number): number {
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(at, true);
}
