import type { Analysis } from "ridgeprint";

const SCALE = 3;
const LOWEST_CONFIDENCE = 0.35;

/** Paints the upright print with its minutiae, and returns how many are shown. */
export function drawAligned(
  canvas: HTMLCanvasElement,
  { width, height, pixels, minutiae }: Analysis["aligned"],
): number {
  const rgba = new ImageData(width, height);
  pixels.forEach((grey, index) => rgba.data.set([grey, grey, grey, 255], 4 * index));
  const small = new OffscreenCanvas(width, height);
  small.getContext("2d")?.putImageData(rgba, 0, 0);

  [canvas.width, canvas.height] = [width * SCALE, height * SCALE];
  const context = canvas.getContext("2d");
  if (!context) return 0;
  context.scale(SCALE, SCALE);
  context.imageSmoothingQuality = "high";
  context.drawImage(small, 0, 0);
  context.translate(0.5, 0.5);
  context.strokeStyle = "#e0301e";
  context.lineWidth = 0.9;
  const shown = minutiae.filter(({ confidence }) => confidence >= LOWEST_CONFIDENCE);
  for (const { x, y, radians } of shown) {
    context.beginPath();
    context.arc(x, y, 2.2, radians, radians + 2 * Math.PI);
    context.lineTo(x + 7 * Math.cos(radians), y + 7 * Math.sin(radians));
    context.stroke();
  }
  return shown.length;
}
