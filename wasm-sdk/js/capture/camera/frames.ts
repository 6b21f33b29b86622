import { RidgeprintError } from "../../index.js";
import { abortable } from "../failures.js";

/** Safari on a phone refuses a canvas of much more. */
const MOST_PIXELS = 13_000_000;
/** It leaves the page time to draw, and the hand time to move. */
const PAUSE_MS = 60;

/** The pixels of a stream, while it plays in a video element. */
export class Frames {
  readonly #stream: MediaStream;
  readonly #video: HTMLVideoElement;
  readonly #canvas = new OffscreenCanvas(0, 0);

  constructor(stream: MediaStream, video: HTMLVideoElement) {
    this.#stream = stream;
    this.#video = Object.assign(video, { muted: true, playsInline: true, srcObject: stream });
    // This fails when the capture ends before the first frame.
    video.play().catch(() => undefined);
  }

  async next(signal: AbortSignal | undefined): Promise<ImageData> {
    const video = this.#video;
    do {
      await abortable(new Promise((resolve) => setTimeout(resolve, PAUSE_MS)), signal);
      if (!this.#stream.active)
        throw new RidgeprintError(
          "no-camera",
          "the camera stopped; connect it again, or give a photo instead",
        );
    } while (video.readyState < video.HAVE_CURRENT_DATA || video.videoWidth === 0);
    return this.#grab();
  }

  /** Leaves no picture behind. */
  close(): void {
    if (this.#video.srcObject === this.#stream) this.#video.srcObject = null;
    this.#canvas.width = 0;
  }

  #grab(): ImageData {
    const [canvas, { videoWidth, videoHeight }] = [this.#canvas, this.#video];
    const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (videoWidth * videoHeight)));
    const [width, height] = [Math.round(scale * videoWidth), Math.round(scale * videoHeight)];
    // A phone's frame changes shape when the phone is turned.
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context)
      throw new RidgeprintError("camera-unavailable", "this browser has no 2D canvas to read a camera with");
    context.drawImage(this.#video, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  }
}
