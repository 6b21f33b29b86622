/** The kinds of failure. A code keeps its meaning from release to release. */
export type ErrorCode =
  | "unsupported-format"
  | "corrupt-image"
  | "image-too-large"
  | "invalid-dpi"
  | "wrong-dpi"
  | "blank-image"
  | "no-fingerprint"
  | "invalid-template"
  | "model-mismatch"
  | "invalid-model"
  | "invalid-threshold"
  | "invalid-argument"
  | "asset-unavailable"
  | "backend-unavailable"
  | "device-failed"
  | "disposed"
  | "internal";

/** A failure as plain data, which can cross from a worker. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

/** Every failure of this package. The message says what to do. */
export class RidgeprintError extends Error {
  override readonly name = "RidgeprintError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The text of anything that was thrown. */
export function describe(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
