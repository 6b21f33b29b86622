import { isBlob } from "./bytes.js";
import type { Connection } from "./connection.js";
import { about, RidgeprintError } from "./errors.js";
import { encode, type ImageSource } from "./input.js";
import type { ExtractOptions } from "./options.js";
import type { EncodedImage, FingerPrints, Methods, Result, Stages } from "./protocol.js";
import { reading } from "./reading.js";
import { Template } from "./template.js";

/** An image of a finger, a standard record or container, or a template already made from one. */
export type Print = ImageSource | Template;

/** A print as it was when a call was made, from which each model can have its own template. */
export class Probe {
  readonly #connection: Connection;
  readonly #print: Print;
  readonly #options: ExtractOptions;
  readonly #templates = new Map<string, Uint8Array>();
  #image: Promise<EncodedImage> | undefined;

  constructor(connection: Connection, print: Print, options: ExtractOptions) {
    this.#connection = connection;
    this.#print = print;
    this.#options = options;
    // A reader may reuse its buffer at once. A Blob cannot change, so it is read only when needed.
    if (!(print instanceof Template || isBlob(print))) this.#encode(print).catch(() => undefined);
  }

  async template(model: string): Promise<Uint8Array> {
    const print = this.#print;
    if (!(print instanceof Template)) {
      const template = this.#templates.get(model) ?? (await this.#run("extract", model, print));
      this.#templates.set(model, template);
      return template;
    }
    if (print.model === model) return print.toBytes();
    throw new RidgeprintError(
      "model-mismatch",
      `the template was made by model ${print.model}, and this needs one of ${model}; give the image instead`,
    );
  }

  /** Several, for a ten-print card or a record of several fingers. */
  async fingers(model: string): Promise<FingerPrints[]> {
    const print = this.#print;
    if (print instanceof Template) return [{ finger: undefined, templates: [await this.template(model)] }];
    return this.#run("fingers", model, print);
  }

  /** There are none for a template. */
  async stages(model: string): Promise<Stages | undefined> {
    const print = this.#print;
    if (print instanceof Template) return undefined;
    return this.#run("analyse", model, print);
  }

  #encode(source: ImageSource): Promise<EncodedImage> {
    return (this.#image ??= encode(source, this.#options.dpi));
  }

  async #run<M extends "extract" | "analyse" | "fingers">(
    method: M,
    model: string,
    source: ImageSource,
  ): Promise<Result<M>> {
    try {
      const { signal } = this.#options;
      const image = { ...(await this.#encode(source)), source: this.#options.source };
      const connection = this.#connection;
      return await reading({ connection, model, signal }, image, (image) =>
        connection.call(method, [model, image] as Parameters<Methods[M]>, signal),
      );
    } catch (error) {
      throw source instanceof File ? about(source.name, error) : error;
    }
  }
}
