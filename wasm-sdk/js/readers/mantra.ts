import type { ImageFile } from "../input.js";
import { adapt, fields, imageOf, noImage, readerFailed, type ReplyLayout } from "./payload.js";

const LAYOUT: ReplyLayout = {
  vendor: "Mantra",
  images: ["BitmapData", "WsqImage"],
  templates: ["IsoTemplate", "AnsiTemplate"],
  dpi: "Resolution",
  explain: (_code, reply) => text(reply.ErrorDescription),
};

/**
 * The print in a reply of Mantra's `/mfs100/capture`: parsed, as text, or inside the result of the
 * vendor's `CaptureFinger`. Not tried on hardware.
 */
export function fromMantra(reply: object | string): ImageFile {
  return adapt("a reply of Mantra's MFS100 service", () => {
    if (typeof reply === "string" && reply.slice(0, 200).includes("<PidData"))
      throw noImage("this is the encrypted reply of an Aadhaar RD service", "use the MFS100 client service");
    const outer = fields(reply, "the reply");
    // The misspelling is the vendor's.
    if (outer.httpStaus === false)
      throw readerFailed("Mantra", "no answer from its service", text(outer.err));
    return imageOf("data" in outer ? fields(outer.data, "data") : outer, LAYOUT);
  });
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
