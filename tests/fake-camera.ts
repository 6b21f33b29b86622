// A Chromium whose camera plays a video that is made from photos.

import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inPage } from "./browsers.ts";
import { launch } from "./chromium.ts";
import { ROOT, scratch } from "./support.ts";

export const FRAME = { width: 1512, height: 2016 };
export const ALLOWED = { permissions: ["camera"] };

/** Synthetic photos: `C_1` and `C_2` are of one hand, and `D_1` of another. */
export const hand = (name) => join(ROOT, "web-demo/public/samples", `hand_${name}.webp`);

export async function launchWithCamera() {
  const camera = join(scratch(), "camera.y4m");
  const browser = await launch({ camera });
  const studio = await browser.newPage();
  const frames = new Map();

  async function frameOf({ photo, ...look }) {
    const key = JSON.stringify([photo, look]);
    const base64 = photo && readFileSync(photo).toString("base64");
    if (!frames.has(key))
      frames.set(key, Buffer.from(await inPage(studio, render, base64, FRAME, look), "base64"));
    return Buffer.concat([Buffer.from("FRAME\n"), frames.get(key)]);
  }

  /** The camera loops through these when it is next opened. A shot is `{ photo, blur }`; with no photo, a wall. */
  async function film(...shots) {
    const header = `YUV4MPEG2 W${FRAME.width} H${FRAME.height} F5:1 Ip A1:1 C420jpeg\n`;
    const parts = [Buffer.from(header)];
    for (const shot of shots) parts.push(await frameOf(shot));
    writeFileSync(`${camera}.new`, Buffer.concat(parts));
    renameSync(`${camera}.new`, camera);
  }

  await film({});
  return Object.assign(browser, { film });
}

/** A frame in I420, with the studio range of BT.601. */
async function render(base64, { width, height }, { blur = 0 }) {
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.fillStyle = "#789";
  context.fillRect(0, 0, width, height);
  if (base64) {
    const photo = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
    context.filter = `blur(${blur}px)`;
    context.translate(width / 2, height / 2);
    if (photo.width > photo.height) context.rotate(Math.PI / 2);
    context.drawImage(photo, -photo.width >> 1, -photo.height >> 1);
  }
  const { data } = context.getImageData(0, 0, width, height);
  const area = width * height;
  const frame = new Uint8Array(1.5 * area);
  for (let at = 0; at < area; at++) {
    const [red, green, blue] = [data[4 * at], data[4 * at + 1], data[4 * at + 2]];
    const chroma = area + (Math.floor(at / width) >> 1) * (width / 2) + ((at % width) >> 1);
    frame[at] = 16.5 + 0.257 * red + 0.504 * green + 0.098 * blue;
    frame[chroma] = 128.5 - 0.148 * red - 0.291 * green + 0.439 * blue;
    frame[chroma + area / 4] = 128.5 + 0.439 * red - 0.368 * green - 0.071 * blue;
  }
  return frame.toBase64();
}

/** Runs in the page before its scripts. `cameraIsOn()` then says whether any track is live. */
export function watchTracks() {
  const [devices, tracks] = [navigator.mediaDevices, []];
  const real = devices.getUserMedia.bind(devices);
  window.asked = [];
  devices.getUserMedia = async (constraints) => {
    asked.push(constraints);
    const stream = await real(constraints);
    tracks.push(...stream.getTracks());
    return stream;
  };
  window.tracks = tracks;
  window.cameraIsOn = () => tracks.some(({ readyState }) => readyState === "live");
}
