// Failures, in words for a visitor. The package's own messages are kept where they speak of the print.

import { type ErrorCode, RidgeprintError } from "ridgeprint";

const FAULT = "something went wrong in this page; reload it, and try again";
const DAMAGE = "what this browser stored is damaged; enrol again, or erase everything";

/** The codes whose messages tell a programmer what to do. */
const REWORDED: Partial<Record<ErrorCode, string>> = {
  "asset-unavailable": "part of this site could not be loaded; check the connection, and try again",
  "backend-unavailable": "this browser has no WebGPU",
  "device-failed": "this device's GPU could not run the model",
  "corrupt-image": "the image is damaged; capture or save it again",
  "invalid-argument": "it could not be read; choose the file again",
  "invalid-id": "that name cannot be stored; choose a shorter one",
  "duplicate-id": "that name is already enrolled",
  "unknown-id": "that name is no longer enrolled",
  "model-mismatch": "it was made by another version of this site",
  "damaged-record": DAMAGE,
  "invalid-vault": "what this browser stored is damaged, or from a later version of this site",
  "storage-unavailable": "this browser keeps no data here; use HTTPS, and a window that is not private",
  "storage-failed": "this browser's storage failed; reload the page, and try again",
  "invalid-model": FAULT,
  "invalid-gallery": FAULT,
  "wrong-key": FAULT,
  closed: FAULT,
  disposed: FAULT,
  internal: FAULT,
};

/** A failure of the site's own, whose message is already for a visitor. */
export class SiteError extends Error {}

/** What went wrong, with no full stop, to set in a sentence. It begins with the name of any `file` at fault. */
export function messageOf(error: unknown, file?: File): string {
  const text = wordsFor(error).replace(/\.$/, "");
  return file && !text.startsWith(`${file.name}: `) ? `${file.name}: ${text}` : text;
}

function wordsFor(error: unknown): string {
  if (error instanceof SiteError) return error.message;
  if (error instanceof RidgeprintError && error.id !== undefined)
    return `this finger is already enrolled as ${error.id}`;
  if (error instanceof RidgeprintError && !(error.code in REWORDED)) return error.message;
  console.warn(error);
  return (error instanceof RidgeprintError ? REWORDED[error.code] : undefined) ?? FAULT;
}
