import type { PhotoReason } from "./types.js";

/** The kinds of failure. A code keeps its meaning from release to release. */
export type ErrorCode =
  | "unsupported-format"
  | "corrupt-image"
  | "image-too-large"
  | "invalid-dpi"
  | "wrong-dpi"
  | "blank-image"
  | "no-fingerprint"
  | "several-fingers"
  | "unusable-photo"
  | "reader-failed"
  | "invalid-template"
  | "no-minutiae"
  | "model-mismatch"
  | "invalid-model"
  | "invalid-threshold"
  | "invalid-argument"
  | "asset-unavailable"
  | "backend-unavailable"
  | "reader-unavailable"
  | "camera-unavailable"
  | "camera-refused"
  | "no-camera"
  | "camera-in-use"
  | "camera-too-coarse"
  | "device-failed"
  | "invalid-id"
  | "duplicate-id"
  | "unknown-id"
  | "duplicate-finger"
  | "unknown-finger"
  | "too-many-fingers"
  | "poor-quality"
  | "different-fingers"
  | "throttled"
  | "wrong-key"
  | "passkey-failed"
  | "damaged-record"
  | "invalid-vault"
  | "invalid-export"
  | "sync-refused"
  | "sync-tampered"
  | "invalid-gallery"
  | "gallery-in-use"
  | "storage-unavailable"
  | "storage-full"
  | "storage-failed"
  | "unauthorized"
  | "forbidden"
  | "not-found"
  | "request-too-large"
  | "rate-limited"
  | "timed-out"
  | "server-unavailable"
  | "aborted"
  | "closed"
  | "disposed"
  | "internal";

/** A failure as plain data, which can cross from a worker. */
export interface Failure {
  code: ErrorCode;
  message: string;
  touch?: number | undefined;
  reason?: PhotoReason | undefined;
  id?: string | undefined;
  retryAfterMs?: number | undefined;
}

interface Details extends ErrorOptions {
  touch?: number | undefined;
  reason?: PhotoReason | undefined;
  id?: string | undefined;
  retryAfterMs?: number | undefined;
}

/** Every failure of this package. The message says what to do. */
export class RidgeprintError extends Error {
  override readonly name = "RidgeprintError";
  readonly code: ErrorCode;
  /** From `enroll`: the index of the touch to capture again, if one is at fault. */
  readonly touch: number | undefined;
  /** For a photo that was refused: what to do about it. */
  readonly reason: PhotoReason | undefined;
  /** With `duplicate-finger`: who has that finger. */
  readonly id: string | undefined;
  /** With `throttled`: how long until the next attempt is allowed. */
  readonly retryAfterMs: number | undefined;

  constructor(code: ErrorCode, message: string, details?: Details) {
    super(message, details);
    this.code = code;
    this.touch = details?.touch;
    this.reason = details?.reason;
    this.id = details?.id;
    this.retryAfterMs = details?.retryAfterMs;
  }
}

/** The text of anything that was thrown. */
export function describe(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Whether this is the DOMException of that name. */
export function isNamed(thrown: unknown, name: string): boolean {
  return thrown instanceof Error && thrown.name === name;
}

/** What `onDamage` does unless it is given. */
export function warn(error: RidgeprintError): void {
  console.warn(error);
}

export function misuse(advice: string): RidgeprintError {
  return new RidgeprintError("invalid-argument", advice);
}

/** The same failure, saying first which input it is about. */
export function about(subject: string, thrown: unknown, touch?: number): unknown {
  if (!(thrown instanceof RidgeprintError)) return thrown;
  return new RidgeprintError(thrown.code, `${subject}: ${thrown.message}`, {
    cause: thrown.cause,
    touch,
    reason: thrown.reason,
  });
}

/** What the browser's storage threw, with a code. */
export function storageError(cause: unknown): RidgeprintError {
  if (cause instanceof RidgeprintError) return cause;
  if (isNamed(cause, "QuotaExceededError")) {
    const message =
      "the browser's storage is full, so this change was not stored; free some space and try again";
    return new RidgeprintError("storage-full", message, { cause });
  }
  if (isNamed(cause, "SecurityError")) {
    const message = `the browser forbids storage here (${describe(cause)}); allow this site to keep data`;
    return new RidgeprintError("storage-unavailable", message, { cause });
  }
  const message = `the browser's storage failed (${describe(cause)}); reload the page and try again`;
  return new RidgeprintError("storage-failed", message, { cause });
}
