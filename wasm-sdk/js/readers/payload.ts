// What the adapters share: reading JSON whose every field may be missing or of another type.

import { fromBase64 } from "../base64.js";
import { describe, RidgeprintError } from "../errors.js";
import { checkBase64Length, type ImageFile } from "../input.js";

export type Fields = Partial<Record<string, unknown>>;

/** Runs an adapter, and turns what it did not expect to find into a coded error. */
export function adapt<T>(expected: string, adapter: () => T): T {
  try {
    return adapter();
  } catch (cause) {
    if (cause instanceof RidgeprintError) throw cause;
    const message = `this is not ${expected} (${describe(cause)}); pass it on whole and unchanged`;
    throw new RidgeprintError("invalid-argument", message, { cause });
  }
}

/** An object, or the one that a string of JSON holds. */
export function fields(value: unknown, name: string): Fields {
  const parsed = json(value, name);
  if (typeof parsed !== "object" || !parsed) throw new Error(`${name} is not an object`);
  return parsed;
}

export function json(value: unknown, name: string): unknown {
  if (typeof value !== "string") return value;
  checkBase64Length(value);
  try {
    return JSON.parse(value);
  } catch {
    // The parser's own message quotes the text, which would put part of a print in a log.
    throw new Error(`${name} is not JSON`);
  }
}

export function bytes(value: unknown, name: string): Uint8Array<ArrayBuffer> {
  if (typeof value !== "string" || !value) throw new Error(`it has no ${name}`);
  checkBase64Length(value);
  try {
    return fromBase64(value);
  } catch {
    throw new Error(`${name} is not base64`);
  }
}

/** Vendors send numbers as numbers or as text, and leave them out as null or as empty text. */
export function number(value: unknown, name: string): number | undefined {
  if (value === undefined || value === null || (typeof value === "string" && !value.trim())) return undefined;
  const parsed = typeof value === "string" || typeof value === "number" ? Number(value) : NaN;
  if (!Number.isFinite(parsed)) throw new Error(`${name} is not a number`);
  return parsed;
}

/** Zero stands for a resolution that the reader does not know. */
export function dpi(value: unknown, name: string): number | undefined {
  const stated = number(value, name);
  return stated === 0 ? undefined : stated;
}

/** A flat reply of a capture service on the user's computer. Only the fields' names differ by vendor. */
export interface ReplyLayout {
  vendor: string;
  /** Fields that may hold an image file, the best first. */
  images: string[];
  templates: string[];
  dpi: string;
  explain(code: number, reply: Fields): string | undefined;
}

export function imageOf(reply: Fields, layout: ReplyLayout): ImageFile {
  const code = number(reply.ErrorCode, "ErrorCode");
  if (code === undefined) throw new Error("it has no ErrorCode");
  if (code !== 0) throw readerFailed(layout.vendor, `error ${String(code)}`, layout.explain(code, reply));
  const image = layout.images.find((name) => reply[name]);
  if (image) return { file: bytes(reply[image], image), dpi: dpi(reply[layout.dpi], layout.dpi) };
  const request = layout.images.join(" or ");
  throw layout.templates.some((name) => reply[name])
    ? noImage(`the reply holds only ${layout.vendor}'s own template`, request)
    : noImage("the reply holds no image file", request);
}

export function readerFailed(vendor: string, failure: string, explanation?: string): RidgeprintError {
  const because = explanation ? ` (${explanation})` : "";
  return new RidgeprintError(
    "reader-failed",
    `the ${vendor} reader reported ${failure}${because}; check the reader, and capture again`,
  );
}

export function noImage(finding: string, request: string): RidgeprintError {
  return new RidgeprintError(
    "unsupported-format",
    `${finding}, which Ridgeprint cannot use; request an image from the reader: ${request}`,
  );
}
