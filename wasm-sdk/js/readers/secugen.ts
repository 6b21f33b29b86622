import type { ImageFile } from "../input.js";
import { adapt, fields, imageOf, type ReplyLayout } from "./payload.js";

const TIMED_OUT = 54;

const LAYOUT: ReplyLayout = {
  vendor: "SecuGen",
  images: ["BMPBase64", "WSQImage"],
  templates: ["TemplateBase64"],
  dpi: "ImageDPI",
  explain: (code) => (code === TIMED_OUT ? "no finger came in time" : undefined),
};

/** The print in a reply of SecuGen's `SGIFPCapture`, parsed or as text. Not tried on hardware. */
export function fromSecuGen(reply: object | string): ImageFile {
  return adapt("a reply of SecuGen's SGIFPCapture", () => imageOf(fields(reply, "the reply"), LAYOUT));
}
