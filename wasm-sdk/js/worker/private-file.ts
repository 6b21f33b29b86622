// Galleries in the origin private file system.

import { toHex, utf8 } from "../bytes.js";
import { isNamed, RidgeprintError, storageError } from "../errors.js";
import { type GalleryFile, whenFree } from "./gallery-file.js";

const FOLDER = "ridgeprint-galleries";
/** What a file that is open elsewhere throws: by the standard, and in Safari. */
const LOCKED = ["NoModificationAllowedError", "InvalidStateError"];

/** Only a worker has these, so the DOM's types lack them. */
interface SyncHandle {
  getSize(): number;
  read(into: Uint8Array, options: { at: number }): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}

type FileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<SyncHandle> };

export async function openNamedFile(name: string): Promise<GalleryFile> {
  const handle = await inFolder(name, async (folder, fileName) =>
    ((await folder.getFileHandle(fileName, { create: true })) as FileHandle).createSyncAccessHandle(),
  );
  return {
    size: () => handle.getSize(),
    read(at, into) {
      if (handle.read(into, { at }) !== into.length) throw new Error("the file ends too soon");
    },
    write(at, bytes) {
      if (handle.write(bytes, { at }) !== bytes.length)
        throw new DOMException("only part was written", "QuotaExceededError");
    },
    flush: () => handle.flush(),
    truncate: (size) => handle.truncate(size),
    close: () => handle.close(),
  };
}

export function removeNamedFile(name: string): Promise<void> {
  return inFolder(name, (folder, fileName) =>
    folder.removeEntry(fileName).catch((error: unknown) => {
      if (!isNamed(error, "NotFoundError")) throw error;
    }),
  );
}

async function inFolder<T>(
  name: string,
  use: (folder: FileSystemDirectoryHandle, fileName: string) => Promise<T>,
): Promise<T> {
  const folder = await galleriesFolder();
  const message = `the gallery ${JSON.stringify(name)} is already open, in this tab or another; close it there first`;
  return whenFree(async () => {
    try {
      // In hexadecimal, any name is a legal one, and names that differ in case stay apart.
      return await use(folder, toHex(utf8(name)));
    } catch (cause) {
      const isLocked = LOCKED.some((locked) => isNamed(cause, locked));
      throw isLocked ? new RidgeprintError("gallery-in-use", message) : storageError(cause);
    }
  });
}

async function galleriesFolder(): Promise<FileSystemDirectoryHandle> {
  const storage = (globalThis.navigator as Partial<Navigator> | undefined)?.storage;
  if (!storage?.getDirectory)
    throw unavailable("needs a browser with a private file system, on HTTPS or localhost");
  try {
    const root = await storage.getDirectory().catch((cause: unknown) => {
      throw isNamed(cause, "UnknownError")
        ? unavailable("cannot be kept in a private window", { cause })
        : cause;
    });
    return await root.getDirectoryHandle(FOLDER, { create: true });
  } catch (cause) {
    throw storageError(cause);
  }
}

function unavailable(why: string, details?: ErrorOptions): RidgeprintError {
  const message = `a named gallery ${why}; here, open one with no name and keep what save gives`;
  return new RidgeprintError("storage-unavailable", message, details);
}
