// The one camera that every place which takes a print can open.

import "ridgeprint/capture";
import { find, make, part } from "../dom.js";
import { ready } from "../engine.js";

const JPEG = { type: "image/jpeg", quality: 0.95 };

const dialog = find(document, "#camera", HTMLDialogElement);
const photos = new WeakSet<File>();
let taken = 0;

/** Whether the camera took this file. */
export function isPhoto(file: File): boolean {
  return photos.has(file);
}

/** Resolves to nothing if the visitor closes the camera first. */
export async function photograph(): Promise<File | undefined> {
  const camera = make("ridgeprint-camera", { engine: ready });
  let image: ImageData | Blob | undefined;
  camera.addEventListener("capture", (event) => {
    image = event.image;
    dialog.close();
  });
  part(dialog, ".viewfinder").replaceChildren(camera);
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  camera.remove();
  return image && fileOf(image);
}

async function fileOf(image: ImageData | Blob): Promise<File> {
  const file = new File([image instanceof Blob ? image : await encoded(image)], `Photo ${String(++taken)}`);
  photos.add(file);
  return file;
}

function encoded(frame: ImageData): Promise<Blob> {
  const canvas = new OffscreenCanvas(frame.width, frame.height);
  canvas.getContext("2d")?.putImageData(frame, 0, 0);
  return canvas.convertToBlob(JPEG);
}
