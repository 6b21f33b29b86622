import type { Template } from "./template.js";

/** Where the network runs. */
export type Backend = "webgpu" | "cpu";

/** The verdict on two prints. */
export interface Comparison {
  /** Whether `score` reaches the threshold. */
  match: boolean;
  /** −10·log₁₀ of the share of impostors who would score as high: 40 is one in 10,000. */
  score: number;
  /** The cosine of the two embeddings. */
  cosine: number;
}

/** One result of a search. Its `match` allows for how many were searched. */
export interface Candidate extends Comparison {
  id: string;
}

/** A patch of skin, 8 pixels square, on which two prints agree: its place in each `aligned` picture. */
export interface Region {
  a: { x: number; y: number };
  b: { x: number; y: number };
  similarity: number;
  /**
   * False if its places are in another picture than `aligned`: that of a hand's other finger, or of the second
   * pose of a template that is not from `analyse`.
   */
  placed: boolean;
}

/** A ridge ending or bifurcation, in pixels from the top left. */
export interface Minutia {
  x: number;
  y: number;
  /** Clockwise from the x axis. */
  radians: number;
  /** From 0 to 1. */
  confidence: number;
  /** Where ridges are dark. The model of release 0.1.0 gives only `other`. */
  type: "ending" | "bifurcation" | "other";
}

/** Raw 8-bit grey pixels, row by row from the top. */
export interface GreyImage {
  width: number;
  height: number;
  pixels: Uint8Array;
}

/** The main thing wrong with a poor photo. */
export type PhotoReason =
  "show-fingertips" | "one-hand" | "closer" | "hold-still" | "more-light" | "less-glare";

/** The main thing wrong with a poor print or photo. */
export interface Advice {
  reason: "off-sensor" | "too-small" | "too-dry" | "too-wet" | "unclear" | PhotoReason;
  /** What to tell the person at the reader or the camera, in English. */
  message: string;
}

/** Where a fingertip lies in a photo, in its pixels. */
export interface Fingertip {
  /** The middle of the pad. */
  centre: { x: number; y: number };
  /** The unit vector along the finger, towards its end. */
  direction: { x: number; y: number };
  /** Half of the finger's width. */
  radius: number;
}

/** A quick verdict on a camera's frame. */
export interface Assessment {
  /** Whether the frame is worth extracting. */
  usable: boolean;
  /** How to get a better frame; `undefined` if this one is usable. */
  advice: (Advice & { reason: PhotoReason }) | undefined;
  /** From 0 to 1: how clear the ridges are. */
  sharpness: number;
  /** In the order in which they would lie on a reader. */
  fingertips: Fingertip[];
}

/** What the engine saw in a print; of a hand or a slap, in its clearest finger. */
export interface Findings {
  /** From 0 to 100: how much of the print another impression could confirm. */
  quality: number;
  /** How to get a better print; `undefined` if this one is good. */
  advice: Advice | undefined;
  /** The resolution that was stated or assumed. */
  dpi: number;
  /** How far clockwise of upright the finger lies. */
  radians: number;
  /** In the image's own pixels, the surest first. */
  minutiae: Minutia[];
  /** The same minutiae as an ISO/IEC 19794-2:2005 record. */
  iso: Uint8Array;
  /** The same as an ANSI 378-2004 record. */
  ansi: Uint8Array;
  /** The print as the network saw it, upright and at 250 dpi, with the minutiae in its pixels. */
  aligned: GreyImage & { minutiae: Minutia[] };
  /** Of a photo, every fingertip that was found, in the order in which they would lie on a reader. */
  fingertips: Fingertip[];
}

/** A template, and what the engine saw on the way to it. */
export interface Analysis extends Findings {
  template: Template;
}

/** A person in a gallery or on a server, with no template. */
export interface Person {
  id: string;
  /** In the order of their enrolment. */
  fingers: {
    name: string;
    /** How many different touches are stored. */
    touches: number;
    /** That of the best touch, from 0 to 100. */
    quality: number;
    /** Whether it is known only from minutiae records so far. */
    due: boolean;
  }[];
  /** Whether any of the fingers is due. */
  due: boolean;
}
