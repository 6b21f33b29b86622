// Prints as the browser decodes them.

import type { GreyImage } from "ridgeprint";

export async function canvasOf(
  file: Uint8Array<ArrayBuffer>,
  scale = 1,
): Promise<OffscreenCanvasRenderingContext2D> {
  const bitmap = await createImageBitmap(new Blob([file]));
  const [width, height] = [Math.floor(bitmap.width * scale), Math.floor(bitmap.height * scale)];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (!context) throw new Error("this browser has no 2D canvas");
  context.drawImage(bitmap, 0, 0, width, height);
  return context;
}

export async function imageDataOf(file: Uint8Array<ArrayBuffer>, scale = 1): Promise<ImageData> {
  const context = await canvasOf(file, scale);
  return context.getImageData(0, 0, context.canvas.width, context.canvas.height);
}

/** The green channel, which in a grey picture is the picture. */
export function greyOf({ width, height, data }: ImageData): GreyImage {
  return { width, height, pixels: new Uint8Array(width * height).map((_, at) => data[4 * at + 1] ?? 0) };
}
