import {
  type Assessment,
  type CallOptions,
  type Engine,
  RidgeprintError,
  type Template,
} from "../../index.js";
import { throwIfAborted } from "../failures.js";
import { Frames } from "./frames.js";
import { Optics } from "./optics.js";
import { Patience } from "./patience.js";
import { openStream, release } from "./stream.js";

export interface CameraOptions extends CallOptions {
  /** Where to show what the camera sees. */
  video?: HTMLVideoElement | undefined;
  /** A camera from `enumerateDevices`, in place of the rear one. */
  deviceId?: string | undefined;
  /** Called for each frame that is looked at, several times a second. */
  onFrame?: ((sight: Sight) => void) | undefined;
}

/** What was seen in a frame. */
export interface Sight extends Assessment {
  /** The frame's size, in the pixels that `fingertips` are in. */
  width: number;
  height: number;
  /** Whether the camera faces the user, so that its preview is best shown mirrored. */
  facesUser: boolean;
}

export interface Capture {
  template: Template;
  /** The photo that it was made from. A vault whose entries are due needs this, and not the template. */
  image: ImageData | Blob;
}

interface Candidate {
  frame: ImageData;
  assessment: Assessment;
}

/** The first usable frame is of a hand that is still arriving, so the best of a few is taken. */
const BURST = 3;
/** A vault enrols nothing poorer. */
const LEAST_QUALITY = 10;

/** Watches the camera until it shows sharp fingertips, and gives their template. The camera is then released. */
export async function captureFromCamera(engine: Engine, options: CameraOptions = {}): Promise<Capture> {
  const { deviceId, signal, video } = options;
  throwIfAborted(signal);
  const stream = await openStream(deviceId, signal);
  let frames;
  try {
    frames = new Frames(stream, video ?? document.createElement("video"));
    return await watch(engine, frames, new Optics(stream.getVideoTracks()[0] as MediaStreamTrack), options);
  } finally {
    frames?.close();
    release(stream);
  }
}

async function watch(
  engine: Engine,
  frames: Frames,
  optics: Optics,
  { onFrame, signal }: CameraOptions,
): Promise<Capture> {
  const patience = new Patience();
  let burst: Candidate[] = [];
  for (;;) {
    const frame = await frames.next(signal);
    let assessment = await engine.assess(frame, { signal });
    const show = (): void =>
      onFrame?.({ ...assessment, width: frame.width, height: frame.height, facesUser: !optics.facesAway });
    show();
    // An unsteady hand may never give a run of usable frames, so a burst goes on through those that are not.
    if (assessment.usable || burst.length > 0) burst.push({ frame, assessment });
    if (burst.length === BURST) {
      const { frame: image } = burst.reduce(better);
      const outcome = await extract(engine, image, signal);
      if (!("reason" in outcome)) return { template: outcome, image };
      burst = [];
      assessment = { ...assessment, usable: false, advice: outcome };
      show();
    }
    optics.follow(assessment.advice?.reason);
    if (!optics.facesAway) patience.spend(assessment);
  }
}

function better(a: Candidate, b: Candidate): Candidate {
  const [x, y] = [a.assessment, b.assessment];
  const lead =
    Number(x.usable) - Number(y.usable) ||
    x.fingertips.length - y.fingertips.length ||
    x.sharpness - y.sharpness;
  return lead >= 0 ? a : b;
}

/** Extraction looks closer than `assess` does, and may still find fault. */
async function extract(
  engine: Engine,
  image: ImageData,
  signal: AbortSignal | undefined,
): Promise<Template | NonNullable<Assessment["advice"]>> {
  try {
    const template = await engine.extract(image, { source: "photo", signal });
    if (template.quality >= LEAST_QUALITY) return template;
    return { reason: "hold-still", message: "the ridges are unclear; hold still" };
  } catch (error) {
    if (error instanceof RidgeprintError && error.reason)
      return { reason: error.reason, message: error.message };
    throw error;
  }
}
