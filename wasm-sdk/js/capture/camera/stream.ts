import { type ErrorCode, RidgeprintError } from "../../index.js";
import { abortable, nameOf } from "../failures.js";

/** Beyond any video mode, so that the browser takes the largest. */
const IDEAL_SIDE = 8192;

const ABSENT = ["no-camera", "no camera was found; connect one, or give a photo instead"] as const;
const REFUSED = [
  "camera-refused",
  "the camera is not allowed; allow it for this site, or give a photo instead",
] as const;
const IN_USE = [
  "camera-in-use",
  "the camera could not start; close whatever else uses it, or give a photo instead",
] as const;

/** By the name of what `getUserMedia` throws. Firefox aborts where others cannot read. */
const FAILURES: Partial<Record<string, readonly [ErrorCode, string]>> = {
  NotAllowedError: REFUSED,
  SecurityError: REFUSED,
  NotReadableError: IN_USE,
  AbortError: IN_USE,
};

/** The rear camera, or the one named, at its highest resolution. */
export async function openStream(
  deviceId: string | undefined,
  signal: AbortSignal | undefined,
): Promise<MediaStream> {
  const devices = (globalThis.navigator as Partial<Navigator> | undefined)?.mediaDevices;
  if (!devices) {
    const message = "a camera needs a browser page on HTTPS or localhost; here, give a photo instead";
    throw new RidgeprintError("camera-unavailable", message);
  }
  const video = {
    ...(deviceId === undefined ? { facingMode: "environment" } : { deviceId: { exact: deviceId } }),
    width: IDEAL_SIDE,
    height: IDEAL_SIDE,
  };
  const opening = devices.getUserMedia({ video }).catch((cause: unknown) => {
    const [code, message] = FAILURES[nameOf(cause)] ?? ABSENT;
    throw new RidgeprintError(code, message, { cause });
  });
  return abortable(opening, signal).catch((error: unknown) => {
    // The user may yet answer the browser's prompt.
    opening.then(release, () => undefined);
    throw error;
  });
}

export function release(stream: MediaStream): void {
  for (const track of stream.getTracks()) track.stop();
}
