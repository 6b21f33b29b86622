import type { Analysis, Fingertip, GreyImage, Minutia } from "ridgeprint";

const SCALE = 3;
const LONGEST_SIDE = 800;
const LOWEST_CONFIDENCE = 0.35;

/** Sizes a canvas for a sharp picture, and gives a context in the picture's own units. */
export function prepare(
  canvas: HTMLCanvasElement,
  { width, height }: { width: number; height: number },
  scale = SCALE,
): CanvasRenderingContext2D {
  [canvas.width, canvas.height] = [width * scale, height * scale];
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser has no 2D canvas");
  context.scale(scale, scale);
  context.imageSmoothingQuality = "high";
  return context;
}

export function rgbaOf({ width, height, pixels }: GreyImage): ImageData {
  const rgba = new ImageData(width, height);
  rgba.data.fill(255);
  pixels.forEach((grey, index) => rgba.data.fill(grey, 4 * index, 4 * index + 3));
  return rgba;
}

export function drawGrey(
  canvas: HTMLCanvasElement,
  image: GreyImage,
  scale = SCALE,
): CanvasRenderingContext2D {
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d")?.putImageData(rgbaOf(image), 0, 0);
  const context = prepare(canvas, image, scale);
  context.drawImage(small, 0, 0);
  return context;
}

export function sureMinutiae({ minutiae }: Analysis["aligned"]): Minutia[] {
  return minutiae.filter(({ confidence }) => confidence >= LOWEST_CONFIDENCE);
}

/** Paints the upright print with its minutiae. `fade`, from 0 to 1, pales the ridges beneath them. */
export function drawAligned(canvas: HTMLCanvasElement, aligned: Analysis["aligned"], fade = 0): void {
  const context = drawGrey(canvas, aligned);
  context.fillStyle = `rgb(200 200 200 / ${String(fade)})`;
  context.fillRect(0, 0, aligned.width, aligned.height);
  context.translate(0.5, 0.5);
  context.strokeStyle = "#e0301e";
  context.lineWidth = 0.9;
  for (const { x, y, radians } of sureMinutiae(aligned)) {
    context.beginPath();
    context.arc(x, y, 2.2, radians, radians + 2 * Math.PI);
    context.lineTo(x + 7 * Math.cos(radians), y + 7 * Math.sin(radians));
    context.stroke();
  }
}

/** Paints an image of any size at a modest one, with a ring round each of its fingertips. */
export function drawOriginal(canvas: HTMLCanvasElement, image: ImageBitmap, fingertips: Fingertip[]): void {
  const context = prepare(canvas, image, Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height)));
  context.drawImage(image, 0, 0);
  context.strokeStyle = "#4be38a";
  context.lineWidth = Math.max(image.width, image.height) / 150;
  for (const { centre, radius } of fingertips) {
    context.beginPath();
    context.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
    context.stroke();
  }
}

export function thumbnail(image: GreyImage): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  drawGrey(canvas, image, 1);
  return canvas;
}
