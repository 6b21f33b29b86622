import { RidgeprintError } from "../errors.js";
import type { ImageFile, RawPixels } from "../input.js";
import { adapt, bytes, dpi, type Fields, fields, json, noImage, number, readerFailed } from "./payload.js";

// The vendor's enumerations.
const SAMPLE_FORMAT = { raw: 1, intermediate: 2, compressed: 3, png: 5 };
const COMPRESSION = { none: 0, wsq: 2 };
const TYPE_FEATURES = 2;
const IMAGE_TYPE_COLOUR = 3;
const POLARITY_LIGHT_RIDGES = 1;

const REQUEST = "start acquisition with SampleFormat.Raw or SampleFormat.PngImage";

/**
 * The first print in a `SamplesAcquired` event of `@digitalpersona/devices` or of `Fingerprint.WebApi`.
 * Not tried on hardware.
 */
export function fromDigitalPersona(event: object | string): ImageFile | RawPixels {
  return adapt("a SamplesAcquired event of DigitalPersona's", () => {
    const { samples, sampleFormat, error } = fields(event, "the event");
    const code = number(error, "error");
    if (code) throw readerFailed("DigitalPersona", `error ${String(code)}`);
    const format = number(sampleFormat, "sampleFormat");
    if (format === SAMPLE_FORMAT.intermediate) throw ownTemplate();
    const list = json(samples, "samples");
    if (!Array.isArray(list) || list.length === 0) throw new Error("it has no samples");
    if (format === SAMPLE_FORMAT.png) return { file: bytes(list[0], "the sample") };
    if (format !== SAMPLE_FORMAT.raw && format !== SAMPLE_FORMAT.compressed)
      throw new Error("its sampleFormat is not 1, 3 or 5");
    return imageIn(unwrap(fields(list[0], "the sample")));
  });
}

function ownTemplate(): RidgeprintError {
  return noImage("the sample is DigitalPersona's own template", REQUEST);
}

/** A sample's data is itself JSON, which describes the image. */
function unwrap(sample: Fields): Fields {
  const header = fields(sample.Header, "Header");
  if (number(header.Type, "Type") === TYPE_FEATURES) throw ownTemplate();
  if (number(header.Encryption, "Encryption")) throw noImage("the sample is encrypted", REQUEST);
  return fields(new TextDecoder().decode(bytes(sample.Data, "Data")), "Data");
}

function imageIn(image: Fields): ImageFile | RawPixels {
  const format = fields(image.Format, "Format");
  const across = dpi(format.iXdpi, "iXdpi");
  const down = dpi(format.iYdpi, "iYdpi");
  const resolution = { dpi: across ?? down, dpiDown: down };
  const data = bytes(image.Data, "the image's Data");
  const compression = number(image.Compression, "Compression") ?? COMPRESSION.none;
  if (compression === COMPRESSION.wsq) return { file: data, ...resolution };
  if (compression !== COMPRESSION.none) throw noImage("the sample has a compression other than WSQ", REQUEST);
  return { ...pixelsIn(data, format), ...resolution };
}

function pixelsIn(data: Uint8Array, format: Fields): RawPixels {
  const field = (name: string): number | undefined => number(format[name], name);
  const unusual = (finding: string): RidgeprintError =>
    noImage(finding, "start acquisition with SampleFormat.PngImage");
  const [width, height] = [field("iWidth"), field("iHeight")];
  if (!width || !height || width < 0 || height < 0) throw new Error("its image has no size");
  if (field("uBPP") !== 8 || (field("uPlanes") ?? 1) > 1 || field("uImageType") === IMAGE_TYPE_COLOUR)
    throw unusual("the sample's pixels are other than 8-bit grey");

  const surplus = data.length - width * height;
  if (surplus < 0) {
    const message = `the sample is ${String(-surplus)} bytes short of its image; capture again`;
    throw new RidgeprintError("corrupt-image", message);
  }
  // Less than a byte to a row cannot be the rows' padding. More may be, and no field gives the stride.
  if (surplus >= height) throw unusual("the sample has a layout with more bytes than pixels");

  const pixels = data.subarray(0, width * height);
  // Matching takes either polarity, but the advice on dry and wet fingers assumes dark ridges.
  const light = field("uPolarity") === POLARITY_LIGHT_RIDGES;
  return { width, height, pixels: light ? pixels.map((grey) => 255 - grey) : pixels };
}
