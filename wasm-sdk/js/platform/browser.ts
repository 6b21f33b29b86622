import { assetUrl } from "../assets.js";
import { checkedName } from "../names.js";
import type { Reply } from "../protocol.js";
import type { Platform } from "./platform.js";

const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|lavapipe|software|basic render|\bwarp\b/i;

export const platform: Platform = {
  async gpu() {
    const adapter = await (navigator as Partial<Navigator>).gpu?.requestAdapter({
      powerPreference: "high-performance",
    });
    if (!adapter) return undefined;
    const { isFallbackAdapter, vendor, architecture, description } = adapter.info;
    const software = isFallbackAdapter || SOFTWARE_RENDERERS.test(`${vendor} ${architecture} ${description}`);
    return software ? "software" : "hardware";
  },

  fetch: (url, signal) => fetch(url, { signal: signal ?? null }),

  resolve: (address) => new URL(address, typeof document === "undefined" ? location.href : document.baseURI),

  galleryFile: checkedName,

  startWorker(build, assetsUrl, events) {
    const script = assetUrl(`worker-${build}.js`, assetsUrl);
    // A worker's script must have the page's origin, but it may import from any.
    const importer = new Blob([`import ${JSON.stringify(script.href)};`], { type: "text/javascript" });
    const address = script.origin === location.origin ? script.href : URL.createObjectURL(importer);
    const worker = new Worker(address, { type: "module", name: "ridgeprint" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => events.onReply(data);
    worker.onerror = (event) => {
      event.preventDefault();
      events.onCrash(
        event.message ||
          `${script.href} could not be started; check that it is served, and allowed by worker-src`,
      );
    };
    return {
      post: (request, transfer) => worker.postMessage(request, transfer),
      setBusy: () => undefined,
      terminate() {
        worker.terminate();
        URL.revokeObjectURL(address);
      },
    };
  },
};
