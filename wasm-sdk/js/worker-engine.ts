import { platform } from "#platform";
import { abortable, throwIfAborted } from "./abort.js";
import type { Bytes, Octets } from "./bytes.js";
import type { Connection } from "./connection.js";
import type { Engine } from "./engine.js";
import { misuse, RidgeprintError } from "./errors.js";
import { FIRST_MODEL } from "./first-model.js";
import { openGallery } from "./gallery/gallery.js";
import type { Gallery, GalleryOptions } from "./gallery/types.js";
import { encode, type ImageSource } from "./input.js";
import { checkedName } from "./names.js";
import { type CallOptions, checked, type CompareOptions, type ExtractOptions } from "./options.js";
import type { PageComparer } from "./page-comparer.js";
import { type Print, Probe } from "./probe.js";
import type { SecondPose } from "./protocol.js";
import { reading } from "./reading.js";
import { Template } from "./template.js";
import type { Analysis, Assessment, Backend, Comparison, GreyImage, Region } from "./types.js";
import { destroyDatabase } from "./vault/database.js";
import { openVault } from "./vault/open.js";
import type { Vault, VaultOptions } from "./vault/types.js";

/** Of the templates that came with an aligned picture. `regions` needs these, and a template's bytes lack them. */
const secondPoses = new WeakMap<Template, SecondPose>();

export class WorkerEngine implements Engine {
  readonly model: string;
  readonly #connection: Connection;
  readonly #isShipped: boolean;
  #comparer: PageComparer | undefined;
  /** New memory for each frame would take longer than assessing it. */
  #spare: WeakRef<Octets> | undefined;

  constructor(connection: Connection, model: string, comparer: PageComparer, isShipped: boolean) {
    this.#isShipped = isShipped;
    this.#connection = connection;
    this.#comparer = comparer;
    this.model = model;
  }

  get backend(): Backend {
    return this.#connection.backend;
  }

  async extract(image: ImageSource, options?: ExtractOptions): Promise<Template> {
    return Template.fromBytes(
      await new Probe(this.#connection, image, checked(options)).template(this.model),
    );
  }

  async analyse(image: ImageSource, options?: ExtractOptions): Promise<Analysis> {
    const stages = await new Probe(this.#connection, image, checked(options)).stages(this.model);
    if (!stages) throw misuse("analyse takes an image, not a template");
    const { secondPose, ...findings } = stages;
    const template = Template.fromBytes(stages.template);
    if (secondPose) secondPoses.set(template, secondPose);
    return { ...findings, template };
  }

  async assess(frame: ImageSource, options?: CallOptions): Promise<Assessment> {
    const { signal } = checked(options);
    const [connection, model] = [this.#connection, this.model];
    const encoding = encode(frame, undefined, this.#spare?.deref());
    this.#spare = undefined;
    const [image] = await abortable(Promise.all([encoding, connection.addFinder(model)]), signal);
    // Pixels move to the worker. A file may have to be sent twice.
    const { assessment, spare } = await reading({ connection, model, signal }, image, (image) =>
      connection.call(
        "assess",
        [model, image],
        signal,
        image.encoding === "file" ? [] : [image.bytes.buffer],
      ),
    );
    this.#spare = new WeakRef(spare);
    return assessment;
  }

  async decode(image: ImageSource, options?: CallOptions): Promise<GreyImage> {
    const { signal } = checked(options);
    const [connection, model] = [this.#connection, this.model];
    return reading({ connection, model, signal }, await encode(image), (image) =>
      connection.call("decode", [image], signal),
    );
  }

  async compare(a: Print, b: Print, options?: CompareOptions & ExtractOptions): Promise<Comparison> {
    const { threshold, signal } = checked(options);
    if (!(this.#isOwn(a) && this.#isOwn(b))) return this.#compareInWorker([a, b], checked(options));
    const bytes = [a.toBytes(), b.toBytes()] as const;
    // A page that has no memory for an instance of its own still has the worker's.
    const onPage = await this.#comparer?.compare(...bytes, threshold).catch(() => undefined);
    this.#connection.throwIfClosed();
    throwIfAborted(signal);
    if (onPage) return onPage;
    const comparison = await this.#connection.call("compare", [this.model, ...bytes, threshold], signal);
    this.#comparer?.rested();
    return comparison;
  }

  #isOwn(print: Print): print is Template {
    return print instanceof Template && print.model === this.model;
  }

  /** An image is read with the model of the template that it meets. */
  async #compareInWorker(
    prints: [Print, Print],
    options: CompareOptions & ExtractOptions,
  ): Promise<Comparison> {
    const [a, b] = [
      new Probe(this.#connection, prints[0], options),
      new Probe(this.#connection, prints[1], options),
    ];
    const models = new Set(prints.flatMap((print) => (print instanceof Template ? print.model : [])));
    const isFirst = this.#isShipped && models.size === 1 && models.has(FIRST_MODEL);
    if (isFirst) await abortable(this.#connection.addFirstModel(), options.signal);
    const model = isFirst ? FIRST_MODEL : this.model;
    const templates = await Promise.all([a.template(model), b.template(model)]);
    return this.#connection.call("compare", [model, ...templates, options.threshold], options.signal);
  }

  async cosineThreshold(options?: CompareOptions): Promise<number | undefined> {
    const { threshold, signal } = checked(options);
    return this.#connection.call("cosineThreshold", [this.model, threshold], signal);
  }

  async regions(a: Template, b: Template, options?: CallOptions): Promise<Region[]> {
    return this.#connection.call(
      "regions",
      [this.model, bytesOf(a), bytesOf(b), [secondPoses.get(a), secondPoses.get(b)]],
      checked(options).signal,
    );
  }

  async openVault(name: string, options?: VaultOptions): Promise<Vault> {
    return openVault(this.#connection, this.model, checkedName(name), checked(options));
  }

  async destroyVault(name: string): Promise<void> {
    await destroyDatabase(checkedName(name));
  }

  async openGallery(source?: string | Blob | Bytes, options?: GalleryOptions): Promise<Gallery> {
    const { from, ...rest } = checked(options);
    return typeof source === "object"
      ? openGallery(this.#connection, this.model, undefined, { ...rest, from: source })
      : openGallery(this.#connection, this.model, source, { ...rest, from });
  }

  async destroyGallery(name: string): Promise<void> {
    await this.#connection.call("destroyGallery", [platform.galleryFile(name)]);
  }

  dispose(): void {
    this.#comparer = undefined;
    this.#connection.close(new RidgeprintError("disposed", "this engine was disposed; create a new one"));
  }
}

function bytesOf(template: unknown): Uint8Array {
  if (template instanceof Template) return template.toBytes();
  throw misuse("give two templates, from extract or Template.fromBytes");
}
