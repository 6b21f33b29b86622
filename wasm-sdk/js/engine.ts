import { platform } from "#platform";
import { abortable, throwIfAborted } from "./abort.js";
import { assetUrl } from "./assets.js";
import { type Bytes, copyOf, isBytes } from "./bytes.js";
import { Connection } from "./connection.js";
import { Downloads, type Progress } from "./download.js";
import { describe, RidgeprintError } from "./errors.js";
import { FIRST_MODEL } from "./first-model.js";
import type { Gallery, GalleryOptions } from "./gallery/types.js";
import type { ImageSource } from "./input.js";
import { Link } from "./link.js";
import { type CallOptions, checked, type CompareOptions, type ExtractOptions } from "./options.js";
import { PageComparer } from "./page-comparer.js";
import type { Print } from "./probe.js";
import type { Template } from "./template.js";
import type { Analysis, Assessment, Backend, Comparison, GreyImage, Region } from "./types.js";
import type { Vault, VaultOptions } from "./vault/types.js";
import { WorkerEngine } from "./worker-engine.js";

export interface EngineOptions extends CallOptions {
  /** `auto`, the default, takes the CPU, or a hardware GPU for a model of the `paper` preset. */
  backend?: Backend | "auto";
  /** A model file, its address, or the identity of an earlier release's, to use instead of the shipped one. */
  model?: string | URL | Blob | Bytes;
  /** The folder that serves the package's `dist` files, if they are not beside this module. */
  assetsUrl?: string | URL;
  /** Called as the wasm module and the model arrive. */
  onProgress?: (progress: Progress) => void;
}

/** Extracts and compares templates, without holding up the main thread. Calls may overlap. */
export interface Engine {
  /** Where the network runs. It becomes `cpu` if the GPU is lost. */
  readonly backend: Backend;
  /** The identity of the model in use. */
  readonly model: string;
  /** The template of a reader's print, or of a photo of a fingertip or a hand. */
  extract(image: ImageSource, options?: ExtractOptions): Promise<Template>;
  /** The same, with the print's quality, minutiae and aligned picture. */
  analyse(image: ImageSource, options?: ExtractOptions): Promise<Analysis>;
  /** Says quickly whether a camera's frame is worth extracting, and if not, what to do. */
  assess(frame: ImageSource, options?: CallOptions): Promise<Assessment>;
  /** An image's grey pixels, for showing one that the browser cannot decode. */
  decode(image: ImageSource, options?: CallOptions): Promise<GreyImage>;
  /** Decides whether two prints are of one finger. Their order makes no difference. */
  compare(a: Print, b: Print, options?: CompareOptions & ExtractOptions): Promise<Comparison>;
  /** For those who keep only embeddings: the cosine that impostors reach as seldom as the threshold. */
  cosineThreshold(options?: CompareOptions): Promise<number | undefined>;
  /** The patches of skin on which two prints agree, under the alignment that gave their score. */
  regions(a: Template, b: Template, options?: CallOptions): Promise<Region[]>;
  /** Opens this origin's encrypted vault of that name, or creates it. */
  openVault(name: string, options?: VaultOptions): Promise<Vault>;
  /** Erases a vault without its key, as when a passphrase is forgotten. */
  destroyVault(name: string): Promise<void>;
  /** Opens or creates the gallery of that name, which in Node is a file's path. With no name, it is in memory. */
  openGallery(name?: string, options?: GalleryOptions): Promise<Gallery>;
  /** Opens a copy in memory of a file from `save` or `ridgeprint index`. */
  openGallery(file: Blob | Bytes, options?: Omit<GalleryOptions, "from">): Promise<Gallery>;
  /** Erases a named gallery that is not open, even a damaged one. */
  destroyGallery(name: string): Promise<void>;
  /** Frees the worker and its memory. Calls that are pending or later fail with `disposed`. */
  dispose(): void;
}

/** Loads the model, and the wasm module of one backend. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  checked(options);
  const backend: string = options.backend ?? "auto";
  const downloads = new Downloads(options.onProgress, options.signal);
  if (backend === "cpu") return start("cpu", options, downloads);
  if (backend !== "auto" && backend !== "webgpu") {
    throw new RidgeprintError(
      "invalid-argument",
      `backend must be "auto", "webgpu" or "cpu", not "${backend}"`,
    );
  }
  if (backend === "auto") return startWhereFastest(options, downloads);
  if (await adapter()) return start("webgpu", options, downloads);
  throw new RidgeprintError(
    "backend-unavailable",
    'there is no WebGPU adapter here; use the backend "auto" or "cpu"',
  );
}

const adapter = (): ReturnType<typeof platform.gpu> => platform.gpu().catch(() => undefined);

/**
 * Only the paper's networks are large enough to repay WebGPU's download and its read-backs, and a
 * software adapter is many times slower than the CPU.
 */
async function startWhereFastest(options: EngineOptions, downloads: Downloads): Promise<Engine> {
  if (options.model === undefined || options.model === FIRST_MODEL || (await adapter()) !== "hardware")
    return start("cpu", options, downloads);
  // A model that cannot be read fails again in `start`, which says why.
  const model = await modelFile(options.model, downloads).catch(() => undefined);
  const onCpu = (): Promise<Engine> => start("cpu", model ? { ...options, model } : options, downloads);
  return model && isOfPaperPreset(model)
    ? start("webgpu", { ...options, model }, downloads).catch(onCpu)
    : onCpu();
}

/** A model file begins with its description, as a string inside JSON. */
function isOfPaperPreset(file: Uint8Array): boolean {
  return new TextDecoder().decode(file.subarray(0, 4096)).includes(String.raw`\"preset\":\"paper\"`);
}

async function start(backend: Backend, options: EngineOptions, downloads: Downloads): Promise<Engine> {
  throwIfAborted(options.signal);
  let link: Link | undefined;
  try {
    const assetsUrl = options.assetsUrl === undefined ? undefined : platform.resolve(options.assetsUrl);
    const named =
      options.model === FIRST_MODEL ? assetUrl("model-0.1.0.safetensors", assetsUrl) : options.model;
    const given =
      named === undefined ? undefined : await abortable(modelFile(named, downloads), options.signal);
    link = new Link(backend, assetsUrl, given !== undefined && isOfPaperPreset(given));
    const source = given ?? assetUrl("model.safetensors", assetsUrl);
    const { model, comparer } = await abortable(load(link, source, downloads), options.signal);
    return new WorkerEngine(new Connection(link), model, comparer, given === undefined);
  } catch (cause) {
    const message = `the engine could not start (${describe(cause)}); check its options`;
    const error =
      cause instanceof RidgeprintError ? cause : new RidgeprintError("invalid-argument", message, { cause });
    link?.close(error);
    throw error;
  }
}

type ModelSource = NonNullable<EngineOptions["model"]>;

async function load(
  link: Link,
  source: ModelSource,
  downloads: Downloads,
): Promise<{ model: string; comparer: PageComparer }> {
  const [module, file] = await Promise.all([link.start(downloads), modelFile(source, downloads)]);
  if (isOfPaperPreset(file)) {
    const detector = await downloads.get(assetUrl("model.safetensors", link.assetsUrl));
    await link.call("addModel", [detector]);
  }
  const model = await link.call("addModel", [file], [file.buffer]);
  return { model, comparer: new PageComparer(module, await link.call("comparer", [model])) };
}

async function modelFile(model: ModelSource, downloads: Downloads): Promise<Uint8Array<ArrayBuffer>> {
  if (typeof model === "string" || model instanceof URL) return downloads.get(platform.resolve(model));
  return copyOf(isBytes(model) ? model : await model.arrayBuffer());
}
