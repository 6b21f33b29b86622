import { platform } from "#platform";
import { describe, RidgeprintError } from "./errors.js";

/** Bytes of the wasm module and the model. */
export interface Progress {
  loaded: number;
  /** Never less than `loaded`. It grows while a server compresses files or does not give their size. */
  total: number;
}

/** Fetches files, and reports on all of them together. */
export class Downloads {
  #loaded = 0;
  #announced = 0;
  readonly #onProgress: ((progress: Progress) => void) | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(onProgress?: (progress: Progress) => void, signal?: AbortSignal) {
    this.#signal = signal;
    this.#onProgress = onProgress;
  }

  async get(url: URL): Promise<Uint8Array<ArrayBuffer>> {
    try {
      const response = await platform.fetch(url, this.#signal);
      if (!response.ok || !response.body) throw new Error(`HTTP ${String(response.status)}`);
      if (response.headers.get("content-type")?.startsWith("text/html"))
        throw new Error("the server sent a web page");
      this.#announced += Number(response.headers.get("content-length"));
      const counter = new TransformStream<Uint8Array, Uint8Array>({
        transform: (chunk, output) => {
          this.#loaded += chunk.length;
          this.#onProgress?.({ loaded: this.#loaded, total: Math.max(this.#loaded, this.#announced) });
          output.enqueue(chunk);
        },
      });
      return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
    } catch (cause) {
      const advice = "serve the package's dist folder, and point assetsUrl at it";
      throw new RidgeprintError(
        "asset-unavailable",
        `${url.href} could not be loaded (${describe(cause)}); ${advice}`,
        { cause },
      );
    }
  }
}
