import type { PhotoReason } from "../../index.js";

/** What the Image Capture standard adds to a track. TypeScript's own types lack it. */
interface Abilities {
  torch?: boolean;
  focusMode?: string[];
  focusDistance?: { min: number; max: number };
}

/** Four fingers fill the frame from about here. */
const CLOSE_METRES = 0.1;
/** How long a fault must last for the light or the focus to be changed. */
const SETTLING_MS = 2500;

/** A camera's torch and focus, where it has them, steered by what is wrong with its frames. */
export class Optics {
  readonly #track: MediaStreamTrack;
  readonly #abilities: Abilities;
  #isLit = true;
  /** Autofocus tends to choose the background between the fingers, so the lens is first held close. */
  #isHeldClose = true;
  #fault: { reason: PhotoReason | undefined; sinceMs: number } = { reason: undefined, sinceMs: 0 };

  constructor(track: MediaStreamTrack) {
    this.#track = track;
    this.#abilities = ((track as Partial<MediaStreamTrack>).getCapabilities?.() ?? {}) as Abilities;
    this.#apply();
  }

  /** Whether this is a phone's rear camera, which focuses closely even where a page cannot control it. */
  get facesAway(): boolean {
    return this.#track.getSettings().facingMode === "environment";
  }

  follow(reason: PhotoReason | undefined): void {
    const nowMs = performance.now();
    if (reason !== this.#fault.reason) this.#fault = { reason, sinceMs: nowMs };
    if (nowMs - this.#fault.sinceMs < SETTLING_MS) return;
    this.#fault.sinceMs = nowMs;
    if (reason === "less-glare" || reason === "more-light") this.#isLit = reason === "more-light";
    else if (reason === "hold-still") this.#isHeldClose = !this.#isHeldClose;
    else return;
    this.#apply();
  }

  #apply(): void {
    const advanced = [...(this.#abilities.torch ? [{ torch: this.#isLit }] : []), ...this.#focus()];
    // A camera that refuses is still worth trying as it is.
    if (advanced.length > 0) this.#track.applyConstraints({ advanced }).catch(() => undefined);
  }

  #focus(): object[] {
    const { focusMode = [], focusDistance: range } = this.#abilities;
    // Webcams give a range in their own units, in which no distance can be named.
    const isInMetres = this.facesAway && range !== undefined && range.min < 1;
    if (this.#isHeldClose && isInMetres && focusMode.includes("manual"))
      return [{ focusMode: "manual", focusDistance: Math.min(Math.max(CLOSE_METRES, range.min), range.max) }];
    return focusMode.includes("continuous") ? [{ focusMode: "continuous" }] : [];
  }
}
