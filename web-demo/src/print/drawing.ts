import type { Analysis, GreyImage, Minutia } from "ridgeprint";

const SCALE = 3;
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

export function drawGrey(
  canvas: HTMLCanvasElement,
  image: GreyImage,
  scale = SCALE,
): CanvasRenderingContext2D {
  const rgba = new ImageData(image.width, image.height);
  image.pixels.forEach((grey, index) => rgba.data.set([grey, grey, grey, 255], 4 * index));
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d")?.putImageData(rgba, 0, 0);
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

export function thumbnail(image: GreyImage): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  drawGrey(canvas, image, 1);
  return canvas;
}
