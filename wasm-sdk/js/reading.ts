// Only the worker can tell what a file needs, and an app downloads nothing for what it never meets.

import { abortable } from "./abort.js";
import type { Connection } from "./connection.js";
import { RidgeprintError } from "./errors.js";
import { encode } from "./input.js";
import type { EncodedImage } from "./protocol.js";

/** Makes a `call` on `image`, and again after supplying each thing that the worker lacked for it. */
export async function reading<T>(
  { connection, model, signal }: { connection: Connection; model: string; signal: AbortSignal | undefined },
  image: EncodedImage,
  call: (image: EncodedImage) => Promise<T>,
): Promise<T> {
  const remedies = new Map<string, () => Promise<EncodedImage | undefined>>([
    ["finder-missing", () => connection.addFinder(model).then(() => image)],
    ["decoders-missing", () => connection.addDecoders().then(() => image)],
    ["unsupported-format", () => decodedByBrowser(image)],
  ]);
  for (;;) {
    try {
      return await call(image);
    } catch (error) {
      if (!(error instanceof RidgeprintError)) throw error;
      const remedy = remedies.get(error.code);
      remedies.delete(error.code);
      const remedied = remedy && (await abortable(remedy(), signal));
      if (!remedied) throw error;
      image = remedied;
    }
  }
}

/** The pixels of a HEIC or an AVIF file, if this browser reads it. */
async function decodedByBrowser(image: EncodedImage): Promise<EncodedImage | undefined> {
  const isHeif = new TextDecoder().decode(image.bytes.subarray(4, 8)) === "ftyp";
  if (!isHeif || !("createImageBitmap" in globalThis)) return undefined;
  const bitmap = await createImageBitmap(new Blob([image.bytes.slice()])).catch(() => undefined);
  try {
    return bitmap && { ...image, ...(await encode(bitmap)) };
  } finally {
    bitmap?.close();
  }
}
