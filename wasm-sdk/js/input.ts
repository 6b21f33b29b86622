// Every form in which a page may hold a print, reduced to bytes for the wasm module to decode.

import { type Bytes, copyOf, isBytes } from "./bytes.js";
import { describe, RidgeprintError } from "./errors.js";
import type { EncodedImage } from "./protocol.js";
import type { GreyImage } from "./types.js";

/** An image file as a blob, as bytes or as a `data:` URL; or pixels, which carry no dpi. */
export type ImageSource = Blob | Bytes | string | GreyImage | ImageData | Drawable;

type Drawable = ImageBitmap | HTMLImageElement | HTMLCanvasElement | OffscreenCanvas;

/** The library's own limits, applied here first so that a huge input is never copied. */
const MAX_FILE_BYTES = 64 << 20;
const MAX_PIXELS = 25_000_000;

export async function encode(source: ImageSource): Promise<EncodedImage> {
  try {
    if (isBytes(source)) return file(source);
    if (typeof source === "string") return file(fromDataUrl(source));
    if ("arrayBuffer" in source) return file(await source.slice(0, MAX_FILE_BYTES + 1).arrayBuffer());
    if ("pixels" in source) return raw("grey", source, source.pixels);
    const pixels = "data" in source ? source : await draw(source);
    return raw("rgba", pixels, pixels.data);
  } catch (cause) {
    if (cause instanceof RidgeprintError) throw cause;
    const advice =
      "give a Blob, a file's bytes, a data: URL, ImageData, a canvas, an image, or { width, height, pixels }";
    throw new RidgeprintError(
      "invalid-argument",
      `the print could not be read (${describe(cause)}); ${advice}`,
      { cause },
    );
  }
}

function file(bytes: Bytes): EncodedImage {
  if (bytes.byteLength > MAX_FILE_BYTES) throw tooLarge("64 MiB a file");
  return { encoding: "file", bytes: copyOf(bytes), width: 0, height: 0 };
}

function raw(
  encoding: "grey" | "rgba",
  { width, height }: { width: number; height: number },
  pixels: Bytes,
): EncodedImage {
  checkSize(width, height);
  if (!isBytes(pixels) || pixels.byteLength !== width * height * (encoding === "grey" ? 1 : 4)) {
    throw new Error(`its pixels are not the bytes of a ${String(width)} × ${String(height)} image`);
  }
  return { encoding, bytes: copyOf(pixels), width, height };
}

function checkSize(width: number, height: number): void {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0)) throw new Error("it has no size");
  if (width * height > MAX_PIXELS) throw tooLarge("25 million pixels");
}

function tooLarge(limit: string): RidgeprintError {
  return new RidgeprintError(
    "image-too-large",
    `the image is too large: the limit is ${limit}; crop it to the finger`,
  );
}

/** Decoded by hand because a strict Content-Security-Policy forbids fetching a `data:` URL. */
function fromDataUrl(url: string): Uint8Array {
  const header = /^data:[^,]*;base64,/i.exec(url);
  if (!header) throw new Error("a string must be a base64 data: URL");
  if (url.length > 2 * MAX_FILE_BYTES) throw tooLarge("64 MiB a file");
  return Uint8Array.from(atob(url.slice(header[0].length)), (character) => character.charCodeAt(0));
}

async function draw(source: Drawable): Promise<ImageData> {
  if ("decode" in source) await source.decode();
  const { width, height } =
    "naturalWidth" in source ? { width: source.naturalWidth, height: source.naturalHeight } : source;
  checkSize(width, height);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser has no 2D canvas");
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, width, height);
}
