/** The kinds of failure. A code keeps its meaning from release to release. */
export type ErrorCode =
  | "unsupported-format"
  | "corrupt-image"
  | "image-too-large"
  | "invalid-dpi"
  | "wrong-dpi"
  | "blank-image"
  | "no-fingerprint"
  | "reader-failed"
  | "invalid-template"
  | "model-mismatch"
  | "invalid-model"
  | "invalid-threshold"
  | "invalid-argument"
  | "asset-unavailable"
  | "backend-unavailable"
  | "device-failed"
  | "invalid-id"
  | "duplicate-id"
  | "unknown-id"
  | "poor-quality"
  | "different-fingers"
  | "throttled"
  | "wrong-key"
  | "passkey-failed"
  | "damaged-record"
  | "invalid-vault"
  | "invalid-export"
  | "invalid-gallery"
  | "gallery-in-use"
  | "storage-unavailable"
  | "storage-full"
  | "storage-failed"
  | "aborted"
  | "closed"
  | "disposed"
  | "internal";

/** A failure as plain data, which can cross from a worker. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

interface Details extends ErrorOptions {
  touch?: number | undefined;
  retryAfterMs?: number | undefined;
}

/** Every failure of this package. The message says what to do. */
export class RidgeprintError extends Error {
  override readonly name = "RidgeprintError";
  readonly code: ErrorCode;
  /** From `enroll`: the index of the touch to capture again, if one is at fault. */
  readonly touch: number | undefined;
  /** With `throttled`: how long until the next attempt is allowed. */
  readonly retryAfterMs: number | undefined;

  constructor(code: ErrorCode, message: string, details?: Details) {
    super(message, details);
    this.code = code;
    this.touch = details?.touch;
    this.retryAfterMs = details?.retryAfterMs;
  }
}

/** The text of anything that was thrown. */
export function describe(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
