import { platform } from "#platform";
import { assetUrl } from "./assets.js";
import { type Bytes, copyOf, isBytes } from "./bytes.js";
import { Connection } from "./connection.js";
import { Downloads, type Progress } from "./download.js";
import { describe, RidgeprintError } from "./errors.js";
import type { Gallery, GalleryOptions } from "./gallery/types.js";
import { encode, type ImageSource } from "./input.js";
import type { CallOptions, CompareOptions, ExtractOptions } from "./options.js";
import { Template } from "./template.js";
import type { Backend, Comparison, Findings, Region } from "./types.js";
import type { Vault, VaultOptions } from "./vault/types.js";

export interface EngineOptions extends CallOptions {
  /** `auto`, the default, takes a hardware GPU if there is one and otherwise the CPU. */
  backend?: Backend | "auto";
  /** A model file, or its address, to use instead of the shipped one. */
  model?: string | URL | Blob | Bytes;
  /** The folder that serves the package's `dist` files, if they are not beside this module. */
  assetsUrl?: string | URL;
  /** Called as the wasm module and the model arrive. */
  onProgress?: (progress: Progress) => void;
}

/** A template, and what the engine saw on the way to it. */
export interface Analysis extends Findings {
  template: Template;
}

/** Extracts and compares templates, off the main thread. Calls may overlap. */
export interface Engine {
  /** Where the network runs. */
  readonly backend: Backend;
  /** The identity of the model in use. */
  readonly model: string;
  /** The template of the print in an image. */
  extract(image: ImageSource, options?: ExtractOptions): Promise<Template>;
  /** The same, with the print's quality, minutiae and aligned picture. */
  analyse(image: ImageSource, options?: ExtractOptions): Promise<Analysis>;
  /** Decides whether two templates are of one finger. Their order makes no difference. */
  compare(a: Template, b: Template, options?: CompareOptions): Promise<Comparison>;
  /** The patches of skin on which two prints agree. */
  regions(a: Template, b: Template, options?: CallOptions): Promise<Region[]>;
  /** Opens this origin's encrypted vault of that name, or creates it. */
  openVault(name: string, options?: VaultOptions): Promise<Vault>;
  /** Erases a vault without its key, as when a passphrase is forgotten. */
  destroyVault(name: string): Promise<void>;
  /** Opens this origin's gallery of that name, or creates it. With no name, the gallery is in memory. */
  openGallery(name?: string, options?: GalleryOptions): Promise<Gallery>;
  /** Opens a copy in memory of a file from `save` or `ridgeprint index`. */
  openGallery(file: Blob | Bytes, options?: CallOptions): Promise<Gallery>;
  /** Erases a named gallery that is not open, even a damaged one. */
  destroyGallery(name: string): Promise<void>;
  /** Frees the worker and its memory. Calls that are pending or later fail with `disposed`. */
  dispose(): void;
}

/** Loads the model, and the wasm module of one backend. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  const backend: string = options.backend ?? "auto";
  if (backend === "cpu") return start("cpu", options);
  if (backend !== "auto" && backend !== "webgpu") {
    throw new RidgeprintError(
      "invalid-argument",
      `backend must be "auto", "webgpu" or "cpu", not "${backend}"`,
    );
  }
  const gpu = await platform.gpu().catch(() => undefined);
  if (backend === "webgpu") {
    if (!gpu)
      throw new RidgeprintError(
        "backend-unavailable",
        'there is no WebGPU adapter here; use the backend "auto" or "cpu"',
      );
    return start("webgpu", options);
  }
  // A software adapter is many times slower than the CPU path.
  return gpu === "hardware"
    ? start("webgpu", options).catch(() => start("cpu", options))
    : start("cpu", options);
}

async function start(backend: Backend, options: EngineOptions): Promise<Engine> {
  let connection: Connection | undefined;
  try {
    const assetsUrl = options.assetsUrl === undefined ? undefined : platform.resolve(options.assetsUrl);
    const downloads = new Downloads(options.onProgress);
    connection = new Connection(backend, assetsUrl);
    const [wasm, model] = await Promise.all([
      downloads.get(assetUrl(`${backend}.wasm`, assetsUrl)),
      modelBytes(options.model ?? assetUrl("model.safetensors", assetsUrl), downloads),
    ]);
    return new WorkerEngine(connection, backend, await connection.call("load", wasm, model));
  } catch (cause) {
    const message = `the engine could not start (${describe(cause)}); check its options`;
    const error =
      cause instanceof RidgeprintError ? cause : new RidgeprintError("invalid-argument", message, { cause });
    connection?.close(error);
    throw error;
  }
}

async function modelBytes(
  model: NonNullable<EngineOptions["model"]>,
  downloads: Downloads,
): Promise<Uint8Array> {
  if (typeof model === "string" || model instanceof URL) return downloads.get(platform.resolve(model));
  return copyOf(isBytes(model) ? model : await model.arrayBuffer());
}

class WorkerEngine implements Engine {
  readonly backend: Backend;
  readonly model: string;
  readonly #connection: Connection;

  constructor(connection: Connection, backend: Backend, model: string) {
    this.#connection = connection;
    this.backend = backend;
    this.model = model;
  }

  async extract(image: ImageSource, options?: ExtractOptions): Promise<Template> {
    return (await this.analyse(image, options)).template;
  }

  async analyse(image: ImageSource, options?: ExtractOptions): Promise<Analysis> {
    try {
      const dpi = numberOption(options, "dpi");
      const stages = await this.#connection.call("analyse", await encode(image, dpi));
      return { ...stages, template: Template.fromBytes(stages.template) };
    } catch (error) {
      if (!(error instanceof RidgeprintError && image instanceof File)) throw error;
      throw new RidgeprintError(error.code, `${image.name}: ${error.message}`, { cause: error.cause });
    }
  }

  async compare(a: Template, b: Template, options?: CompareOptions): Promise<Comparison> {
    if (!(a instanceof Template && b instanceof Template)) {
      throw new RidgeprintError(
        "invalid-argument",
        "compare takes two templates, from extract or Template.fromBytes",
      );
    }
    return this.#connection.call("compare", a.toBytes(), b.toBytes(), numberOption(options, "threshold"));
  }

  regions = pending;
  openVault = pending;
  destroyVault = pending;
  openGallery = pending;
  destroyGallery = pending;

  dispose(): void {
    this.#connection.close(new RidgeprintError("disposed", "this engine was disposed; create a new one"));
  }
}

/** Ignoring `compare(a, b, 60)` or `{ threshold: "60" }` would quietly apply a weaker threshold. */
function numberOption(options: unknown, name: string): number | undefined {
  if (options === undefined) return undefined;
  const value = typeof options === "object" && options ? (options as Record<string, unknown>)[name] : null;
  if (value === undefined || typeof value === "number") return value;
  throw new RidgeprintError("invalid-argument", `give the ${name} as a number in an object: { ${name}: … }`);
}

function pending(): Promise<never> {
  return Promise.reject(new RidgeprintError("internal", "this call is declared, and not implemented yet"));
}
