import { type Assessment, RidgeprintError } from "../../index.js";

/** How long a webcam may show fingers without giving a template. */
const PATIENCE_MS = 20_000;
/** A busy page looks seldom, and that is not time spent trying. */
const LONGEST_STEP_MS = 1000;

/** Tells a camera that cannot resolve ridges from a hand that is not there yet, or is badly lit. */
export class Patience {
  #leftMs = PATIENCE_MS;
  #lastMs = performance.now();

  /** Throws once fingers have been too small or too blurred for too long. */
  spend({ advice }: Assessment): void {
    const nowMs = performance.now();
    const stepMs = Math.min(nowMs - this.#lastMs, LONGEST_STEP_MS);
    this.#lastMs = nowMs;
    if (advice?.reason !== "closer" && advice?.reason !== "hold-still") return;
    this.#leftMs -= stepMs;
    if (this.#leftMs > 0) return;
    const message =
      "this camera cannot see a finger's ridges; use a phone's rear camera, or give a photo from one";
    throw new RidgeprintError("camera-too-coarse", message);
  }
}
