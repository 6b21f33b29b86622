import type { Build } from "../link.js";
import type { Reply, Request } from "../protocol.js";

export interface WorkerHandle {
  post(request: Request, transfer: ArrayBuffer[]): void;
  /** Whether replies are awaited. An idle worker must not keep a Node process alive. */
  setBusy(busy: boolean): void;
  terminate(): void;
}

export interface WorkerEvents {
  onReply(reply: Reply): void;
  onCrash(cause: string): void;
}

/** What differs between a browser and Node. `#platform` is whichever one the bundle is for. */
export interface Platform {
  /** Which kind of WebGPU adapter there is, if any. */
  gpu(): Promise<"hardware" | "software" | undefined>;
  fetch(url: URL, signal: AbortSignal | undefined): Promise<Response>;
  /** Turns an address that the caller gave into an absolute one. */
  resolve(address: string | URL): URL;
  /** Checks a gallery's name, which in Node is a path, and gives what its file is opened by. */
  galleryFile(name: unknown): string;
  startWorker(build: Build, assetsUrl: URL | undefined, events: WorkerEvents): WorkerHandle;
}
