// The strings that callers choose: ids, and the names of fingers, vaults and galleries.

import { utf8 } from "./bytes.js";
import { misuse, RidgeprintError } from "./errors.js";

const MAX_ID_BYTES = 255;
const MAX_NAME_BYTES = 100;
const MAX_FINGER_BYTES = 64;

export function checkedId(id: unknown): string {
  if (isText(id, MAX_ID_BYTES)) return id;
  throw new RidgeprintError(
    "invalid-id",
    `give an id as a string of 1 to ${String(MAX_ID_BYTES)} bytes of UTF-8`,
  );
}

export function checkedName(name: unknown): string {
  if (isText(name, MAX_NAME_BYTES)) return name;
  throw misuse(`give the name as a string of 1 to ${String(MAX_NAME_BYTES)} bytes of UTF-8`);
}

export function checkedFingerName(name: unknown): string {
  if (isText(name, MAX_FINGER_BYTES)) return name;
  throw misuse(`give the finger's name as a string of 1 to ${String(MAX_FINGER_BYTES)} bytes of UTF-8`);
}

/** UTF-8 turns every lone surrogate into one character, so two such strings would become the same. */
function isText(text: unknown, maxBytes: number): text is string {
  if (typeof text !== "string" || text.length === 0 || text.length > maxBytes) return false;
  return !/\p{Surrogate}/u.test(text) && (3 * text.length <= maxBytes || utf8(text).length <= maxBytes);
}
