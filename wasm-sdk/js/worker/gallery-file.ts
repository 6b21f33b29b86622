import { RidgeprintError, storageError } from "../errors.js";

const CHUNK = 16 << 20;
/** After a reload or a restart, the last worker may hold the file for a moment. */
const PATIENCE_MS = [20, 50, 100, 200, 400, 800];

/** The bytes of a gallery. `read` and `write` move every byte or throw. */
export interface GalleryFile {
  size(): number;
  read(at: number, into: Uint8Array): void;
  write(at: number, bytes: Uint8Array): void;
  flush(): void;
  truncate(size: number): void;
  close(): void;
}

/** Tries again for a while if the file is in use. */
export async function whenFree<T>(use: () => T | Promise<T>): Promise<T> {
  for (const pauseMs of PATIENCE_MS) {
    try {
      return await use();
    } catch (error) {
      if (!(error instanceof RidgeprintError && error.code === "gallery-in-use")) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
  return use();
}

export async function fill(file: GalleryFile, from: Blob): Promise<void> {
  try {
    for (let at = 0; at < from.size; at += CHUNK)
      file.write(at, new Uint8Array(await from.slice(at, at + CHUNK).arrayBuffer()));
    file.flush();
  } catch (cause) {
    throw storageError(cause);
  }
}

/** A Blob for each chunk lets the browser move them to disk as it goes. */
export function snapshot(file: GalleryFile): Blob {
  try {
    const parts = [];
    for (let at = 0, size = file.size(); at < size; at += CHUNK) {
      const chunk = new Uint8Array(Math.min(CHUNK, size - at));
      file.read(at, chunk);
      parts.push(new Blob([chunk]));
    }
    return new Blob(parts, { type: "application/octet-stream" });
  } catch (cause) {
    throw storageError(cause);
  }
}
