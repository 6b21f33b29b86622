// Galleries in Node, where a name is the path of a file that the command can use too.

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { describe, RidgeprintError } from "../errors.js";
import { type GalleryFile, whenFree } from "./gallery-file.js";

const MAGIC = "RPG\0";
/** Node has no `flock`. These systems lock a file as it is opened: by O_EXLOCK, and by libuv's flag of that name. */
const LOCK_FLAGS: Partial<Record<NodeJS.Platform, number>> = {
  darwin: 0x20 | fs.constants.O_NONBLOCK,
  win32: 0x1000_0000,
};
/** What opening gives there when the file is locked. */
const LOCKED = ["EAGAIN", "EBUSY"];

export async function openNamedFile(path: string): Promise<GalleryFile> {
  const fd = await whenFree(() => openLocked(path, fs.constants.O_CREAT));
  const guarded =
    <Args extends unknown[], T>(work: (...args: Args) => T) =>
    (...args: Args): T =>
      explaining(path, () => work(...args));
  let isNameFlushed = process.platform === "win32";
  return {
    size: guarded(() => fs.fstatSync(fd).size),
    read: guarded((at, into) => {
      if (fs.readSync(fd, into, 0, into.length, at) !== into.length)
        throw new Error("the file ends too soon");
    }),
    write: guarded((at, bytes) => {
      for (let done = 0; done < bytes.length;)
        done += fs.writeSync(fd, bytes, done, bytes.length - done, at + done);
    }),
    flush: guarded(() => {
      fs.fdatasyncSync(fd);
      // What goes into a file that has lost its name would be gone at the next opening.
      if (fs.statSync(path, { throwIfNoEntry: false })?.ino !== fs.fstatSync(fd).ino)
        throw new Error("it was deleted or replaced while it was open");
      if (!isNameFlushed) flushFolder(dirname(path));
      isNameFlushed = true;
    }),
    truncate: guarded((size) => fs.ftruncateSync(fd, size)),
    close: () => fs.closeSync(fd),
  };
}

export async function removeNamedFile(path: string): Promise<void> {
  if (!fs.existsSync(path)) return;
  const fd = await whenFree(() => openLocked(path, 0));
  try {
    explaining(path, () => {
      const start = Buffer.alloc(MAGIC.length);
      if (fs.readSync(fd, start) > 0 && start.toString() !== MAGIC && start.some(Boolean))
        throw new RidgeprintError("invalid-gallery", `${path} is not a gallery, so it was not erased`);
    });
  } finally {
    fs.closeSync(fd);
  }
  explaining(path, () => fs.unlinkSync(path));
}

/** The lock is the one that the command takes. It goes with the descriptor, so no crash leaves it behind. */
function openLocked(path: string, flags: number): number {
  const lockFlags = LOCK_FLAGS[process.platform];
  const fd = explaining(path, () => fs.openSync(path, fs.constants.O_RDWR | flags | (lockFlags ?? 0), 0o600));
  if (lockFlags !== undefined) return fd;
  const { status, error } = spawnSync("flock", ["-n", "3"], { stdio: ["ignore", "ignore", "ignore", fd] });
  if (status === 0) return fd;
  fs.closeSync(fd);
  if (!error) throw inUse(path);
  const message = `a gallery's file is locked with the program flock (${describe(error)}); install util-linux`;
  throw new RidgeprintError("storage-unavailable", message);
}

function flushFolder(path: string): void {
  const fd = fs.openSync(path, "r");
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

function inUse(path: string): RidgeprintError {
  return new RidgeprintError(
    "gallery-in-use",
    `${path} is already open, in this program or another; close it there first`,
  );
}

function explaining<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof RidgeprintError) throw error;
    const { code = "" } = error as NodeJS.ErrnoException;
    if (LOCKED.includes(code)) throw inUse(path);
    throw ["ENOSPC", "EDQUOT"].includes(code)
      ? new RidgeprintError(
          "storage-full",
          `the disk is full, so ${path} was not changed; free some space and try again`,
        )
      : new RidgeprintError("storage-failed", `${path} could not be used: ${describe(error)}`);
  }
}
