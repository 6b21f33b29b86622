import { misuse } from "./errors.js";

export interface CallOptions {
  /** Makes the call fail with `aborted`. A write that has begun is finished instead. */
  signal?: AbortSignal | undefined;
}

const SOURCES = ["contact", "slap", "photo"] as const;

/** A reader's print of one finger, a reader's print of up to four, or a camera's picture. */
export type Source = (typeof SOURCES)[number];

export interface ExtractOptions extends CallOptions {
  /** What the image shows. Without it, the content tells a photo from a reader's print of one finger. */
  source?: Source | undefined;
  /** The image's resolution, whatever the file says. Without either, 500 is assumed. */
  dpi?: number | undefined;
}

export interface CompareOptions extends CallOptions {
  /** The score that counts as a match. The default, 40, admits one impostor in 10,000. */
  threshold?: number | undefined;
}

export interface VerifyOptions extends ExtractOptions, CompareOptions {}

export interface SearchOptions extends VerifyOptions {
  /** How many candidates to give at most, from 1 to 1,000. The default is 10. */
  top?: number | undefined;
}

const DEFAULT_TOP = 10;
const MAX_TOP = 1000;

const TYPES = Object.entries({
  dpi: "number",
  threshold: "number",
  top: "number",
  finger: "string",
  replace: "boolean",
  allowDuplicate: "boolean",
  renew: "boolean",
  passkey: "boolean",
  persist: "boolean",
  throttle: "boolean",
  onDamage: "function",
});

/** Ignoring `compare(a, b, 60)` or `{ threshold: "60" }` would quietly apply a weaker threshold. */
export function checked<Options extends CallOptions>(options: Options | undefined): Partial<Options> {
  if (options === undefined) return {};
  const given: unknown = options;
  if (typeof given !== "object" || given === null)
    throw misuse("give options in an object, such as { threshold: 50 }");
  for (const [name, type] of TYPES) {
    const value = (given as Record<string, unknown>)[name];
    if (value !== undefined && typeof value !== type) throw misuse(`give the option ${name} as a ${type}`);
  }
  const { source } = given as ExtractOptions;
  if (source !== undefined && !SOURCES.includes(source))
    throw misuse('give the option source as "contact", "slap" or "photo"');
  if (options.signal !== undefined && typeof (options.signal as AbortSignal | null)?.aborted !== "boolean")
    throw misuse("give the option signal as an AbortSignal");
  return options;
}

export function checkedTop(top = DEFAULT_TOP): number {
  if (Number.isInteger(top) && top >= 1 && top <= MAX_TOP) return top;
  throw misuse(`top must be a whole number from 1 to ${String(MAX_TOP)}`);
}
