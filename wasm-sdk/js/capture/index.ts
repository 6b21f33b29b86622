import { type CaptureEvent, RidgeprintCamera } from "./camera/element.js";

export { captureFromCamera } from "./camera/capture.js";
export type { CameraOptions, Capture, Sight } from "./camera/capture.js";
export { RidgeprintCamera } from "./camera/element.js";
export type { CameraState, CaptureEvent } from "./camera/element.js";
export type { CameraMessages } from "./camera/messages.js";
export type { SensorPort } from "./serial/port.js";
export { openSensor } from "./serial/sensor.js";
export type { Sensor, SensorOptions, TouchOptions } from "./serial/sensor.js";

declare global {
  interface HTMLElementTagNameMap {
    "ridgeprint-camera": RidgeprintCamera;
  }
  interface HTMLElementEventMap {
    capture: CaptureEvent;
  }
}

const registry = (globalThis as { customElements?: CustomElementRegistry }).customElements;
if (registry && !registry.get("ridgeprint-camera")) registry.define("ridgeprint-camera", RidgeprintCamera);
