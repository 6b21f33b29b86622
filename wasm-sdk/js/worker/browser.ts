import { describe } from "../errors.js";
import type { Request } from "../protocol.js";
import { Service } from "./service.js";

const service = new Service((reply, transfer) => postMessage(reply, { transfer }));

addEventListener("message", ({ data }: MessageEvent<Request>) => service.serve(data));

// A trap in an async Rust function rejects no promise. It arrives here.
addEventListener("error", (event) => {
  event.preventDefault();
  service.crash(event.message);
});
addEventListener("unhandledrejection", ({ reason }) => service.crash(describe(reason)));

// The wasm module asks for its own device, and may wait for ever on one that is lost.
if ("GPUAdapter" in globalThis) {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is called on an adapter below
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    void device.lost.then(({ message }) => service.crash(`the GPU was lost: ${message}`));
    return device;
  };
}
