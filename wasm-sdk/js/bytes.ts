/** Bytes in either of the forms that web APIs give them. */
export type Bytes = ArrayBuffer | ArrayBufferView;

/** This holds for values from another frame too, where `instanceof` does not. */
export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || Object.prototype.toString.call(value) === "[object ArrayBuffer]";
}

/** A copy, so that the caller may reuse its buffer at once, as a reader's capture loop does. */
export function copyOf(bytes: Bytes): Uint8Array<ArrayBuffer> {
  const view = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
  return view.slice();
}
