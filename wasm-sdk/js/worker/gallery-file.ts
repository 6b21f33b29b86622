import { storageError } from "../errors.js";

const CHUNK = 16 << 20;

/** The bytes of a gallery. `read` and `write` move every byte or throw. */
export interface GalleryFile {
  size(): number;
  read(at: number, into: Uint8Array): void;
  write(at: number, bytes: Uint8Array): void;
  flush(): void;
  truncate(size: number): void;
  close(): void;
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
