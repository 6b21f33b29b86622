// Every form in which a page may hold a print, reduced to bytes for the wasm module to decode.

import { fromBase64 } from "./base64.js";
import { type Bytes, copyOf, isBytes } from "./bytes.js";
import { describe, RidgeprintError } from "./errors.js";
import type { EncodedImage } from "./protocol.js";

/** An image file as a blob, as bytes or as a `data:` URL; or pixels. */
export type ImageSource = Blob | Bytes | string | ImageFile | RawPixels | ImageData | Drawable;

/** What a reader says of its own resolution. The `dpi` option of a call overrides it. */
export interface Resolution {
  dpi?: number | undefined;
  /** The resolution down a column, where it is not `dpi`. */
  dpiDown?: number | undefined;
}

/** An image file, with a resolution that overrides the file's own. */
export interface ImageFile extends Resolution {
  file: Blob | Bytes | string;
}

/** Grey pixels with no header, row by row from the top. */
export interface RawPixels extends Resolution {
  width: number;
  height: number;
  pixels: Bytes;
  /** 8 by default. With 4, a byte holds two pixels, the left one high, and each row starts a new byte. */
  bits?: 4 | 8 | undefined;
}

type Drawable = ImageBitmap | HTMLImageElement | HTMLCanvasElement | OffscreenCanvas;

/** The library's own limits, applied here first so that a huge input is never copied. */
const MAX_FILE_BYTES = 64 << 20;
const MAX_MEGAPIXELS = { packed: 25, grey: 25, rgba: 52 };

const BYTES_PER_PIXEL = { packed: 0.5, grey: 1, rgba: 4 };

type Spare = Uint8Array<ArrayBuffer> | undefined;

/** A `dpi` overrides whatever the source says, on both axes. A `spare` of the right size takes the copy of `ImageData`. */
export async function encode(source: ImageSource, dpi?: number, spare?: Spare): Promise<EncodedImage> {
  try {
    const image = await read(source, spare);
    return dpi === undefined ? image : { ...image, dpi, dpiDown: undefined };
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

async function read(source: ImageSource, spare?: Spare): Promise<EncodedImage> {
  if (isBytes(source)) return file(source);
  if (typeof source === "string") return file(fromDataUrl(source));
  if ("arrayBuffer" in source) return file(await source.slice(0, MAX_FILE_BYTES + 1).arrayBuffer());
  if ("file" in source) return { ...resolutionOf(source), ...(await read(source.file)) };
  if ("pixels" in source)
    return { ...resolutionOf(source), ...raw(greyEncoding(source), source, source.pixels) };
  if ("data" in source) return raw("rgba", source, source.data, spare);
  const { data, width, height } = await draw(source);
  return { encoding: "rgba", bytes: new Uint8Array(data.buffer), width, height };
}

/** Passing over `dpi: "1000"` would quietly read the print at 500. */
function resolutionOf({ dpi, dpiDown }: Resolution): Resolution {
  if (dpi === undefined && dpiDown === undefined) return {};
  if (typeof dpi === "number" && (dpiDown === undefined || typeof dpiDown === "number"))
    return { dpi, dpiDown };
  throw new RidgeprintError("invalid-dpi", "give an image's dpi, and dpiDown if it differs, as numbers");
}

function greyEncoding({ bits = 8 }: { bits?: unknown }): "grey" | "packed" {
  if (bits === 8) return "grey";
  if (bits !== 4) throw new Error("its bits must be 8 or 4");
  return "packed";
}

function file(bytes: Bytes): EncodedImage {
  if (bytes.byteLength > MAX_FILE_BYTES) throw tooLarge("64 MiB a file");
  return { encoding: "file", bytes: copyOf(bytes), width: 0, height: 0 };
}

function raw(
  encoding: keyof typeof BYTES_PER_PIXEL,
  { width, height }: { width: number; height: number },
  pixels: Bytes,
  spare?: Spare,
): EncodedImage {
  checkSize(encoding, width, height);
  const length = Math.ceil(width * BYTES_PER_PIXEL[encoding]) * height;
  if (!isBytes(pixels) || pixels.byteLength !== length) {
    const image = `${String(width)} × ${String(height)} image`;
    const halved = encoding === "grey" && isBytes(pixels) && 2 * pixels.byteLength === length;
    const hint = halved ? ", unless they are 4-bit ones, which need bits: 4" : "";
    throw new Error(`its pixels are not the ${String(length)} bytes of a ${image}${hint}`);
  }
  return { encoding, bytes: copyOf(pixels, spare), width, height };
}

function checkSize(encoding: keyof typeof MAX_MEGAPIXELS, width: number, height: number): void {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0)) throw new Error("it has no size");
  const limit = MAX_MEGAPIXELS[encoding];
  if (width * height > limit * 1e6) throw tooLarge(`${String(limit)} million pixels`);
}

function tooLarge(limit: string): RidgeprintError {
  return new RidgeprintError(
    "image-too-large",
    `the image is too large: the limit is ${limit}; crop it to the finger`,
  );
}

export function checkBase64Length(text: string): void {
  if (text.length > 4 * Math.ceil(MAX_FILE_BYTES / 3)) throw tooLarge("64 MiB a file");
}

/** Decoded by hand because a strict Content-Security-Policy forbids fetching a `data:` URL. */
function fromDataUrl(url: string): Uint8Array {
  const header = /^data:[^,]*;base64,/i.exec(url);
  if (!header) throw new Error("a string must be a base64 data: URL");
  const text = url.slice(header[0].length);
  checkBase64Length(text);
  return fromBase64(text);
}

async function draw(source: Drawable): Promise<ImageData> {
  if ("decode" in source) await source.decode();
  const { width, height } =
    "naturalWidth" in source ? { width: source.naturalWidth, height: source.naturalHeight } : source;
  checkSize("rgba", width, height);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser has no 2D canvas");
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, width, height);
}
