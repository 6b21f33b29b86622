// Payloads as the vendors' documents describe them. None comes from a device.

const base64url = (data) => Buffer.from(data).toString("base64url");

/** A `SamplesAcquired` event of the Raw format. The overrides go into each layer of it. */
export function digitalPersona({ width, height, pixels }, { header = {}, format = {}, image = {} } = {}) {
  const Format = {
    iWidth: width,
    iHeight: height,
    iXdpi: 500,
    iYdpi: 500,
    uBPP: 8,
    uSignificantBpp: 8,
    uImageType: 2,
    uPolarity: 2,
    uPadding: 2,
    uPlanes: 1,
    uRGBcolorRepresentation: 0,
    uDataType: 1,
    ...format,
  };
  const inner = { Version: 1, Header: { DeviceId: 2 ** 62 }, Format, Compression: 0, ...image };
  const sample = {
    Version: 1,
    Header: { Factor: 8, Format: { FormatOwner: 51, FormatID: 0 }, Type: 1, Encryption: 0, ...header },
    Data: base64url(JSON.stringify({ Data: base64url(pixels), ...inner })),
  };
  return { deviceId: "reader", sampleFormat: 1, samples: [sample] };
}

export function secuGen(file, overrides = {}) {
  const BMPBase64 = file.toString("base64");
  return { ErrorCode: 0, ImageDPI: 500, BMPBase64, WSQImage: null, TemplateBase64: "Rk1S", ...overrides };
}

export function mantra(file, overrides = {}) {
  const BitmapData = file.toString("base64");
  return { ErrorCode: "0", Resolution: "500", BitmapData, IsoTemplate: "Rk1S", ...overrides };
}

/** An 8-bit BMP that states no resolution. */
export function bmp({ width, height, pixels }) {
  const stride = 4 * Math.ceil(width / 4);
  const start = 54 + 4 * 256;
  const file = Buffer.alloc(start + stride * height);
  file.write("BM");
  const header = { 2: file.length, 10: start, 14: 40, 18: width, 22: height, 26: 1 | (8 << 16) };
  for (const [at, value] of Object.entries(header)) file.writeUInt32LE(value, Number(at));
  for (let grey = 0; grey < 256; grey++) file.fill(grey, 54 + 4 * grey, 57 + 4 * grey);
  for (let y = 0; y < height; y++)
    file.set(pixels.subarray(y * width, (y + 1) * width), start + (height - 1 - y) * stride);
  return file;
}
