import { platform } from "#platform";
import { concat, toBlob } from "../bytes.js";
import type { Connection } from "../connection.js";
import { about, misuse, RidgeprintError, warn } from "../errors.js";
import { checkedId } from "../names.js";
import {
  type CallOptions,
  checked,
  checkedTop,
  type ExtractOptions,
  type SearchOptions,
  type VerifyOptions,
} from "../options.js";
import { requestPersistence } from "../persistence.js";
import { type Print, Probe } from "../probe.js";
import type { FingerPrints } from "../protocol.js";
import type { Candidate, Comparison, Person } from "../types.js";
import { checkedTouches } from "../vault/enrolment.js";
import type {
  Gallery,
  GalleryEnrollOptions,
  GalleryEntry,
  GalleryOptions,
  GalleryRemoveOptions,
} from "./types.js";

/** Enough to spread the cost of a flush, and 4 MB of the wasm module's memory. */
const BATCH = 1000;

type Entries = Iterable<GalleryEntry> | AsyncIterable<GalleryEntry>;

export async function openGallery(
  connection: Connection,
  model: string,
  given: string | undefined,
  { from, persist = true, onDamage = warn, signal }: GalleryOptions,
): Promise<Gallery> {
  const name = given === undefined ? undefined : platform.galleryFile(given);
  const file = from === undefined ? undefined : toBlob(from);
  if (file?.size === 0)
    throw new RidgeprintError("invalid-gallery", "the file is empty; give one from save or ridgeprint index");
  const handle = connection.newHandle();
  const opened = await connection.call("openGallery", [handle, name, file, model], signal);
  if (name !== undefined && persist) void requestPersistence();
  return new WorkerGallery(connection, handle, name, opened, onDamage);
}

class WorkerGallery implements Gallery {
  readonly model: string;
  readonly #connection: Connection;
  readonly #handle: number;
  readonly #name: string | undefined;
  readonly #onDamage: (error: RidgeprintError) => void;
  #size: number;

  constructor(
    connection: Connection,
    handle: number,
    name: string | undefined,
    opened: { model: string; size: number },
    onDamage: (error: RidgeprintError) => void,
  ) {
    this.#connection = connection;
    this.#handle = handle;
    this.#name = name;
    this.#onDamage = onDamage;
    this.model = opened.model;
    this.#size = opened.size;
  }

  get size(): number {
    return this.#size;
  }

  async add(first: string | Entries, second?: Print | ExtractOptions, third?: ExtractOptions): Promise<void> {
    if (isEntries(first)) return this.#addAll(first, checked(second as ExtractOptions | undefined));
    return this.#addAll([{ id: first, print: second as Print }], checked(third));
  }

  async enroll(id: string, touches: readonly Print[], options?: GalleryEnrollOptions): Promise<Person> {
    const { finger, replace = false, allowDuplicate = false, ...reading } = checked(options);
    checkedId(id);
    const probes = checkedTouches(touches).map((touch) => new Probe(this.#connection, touch, reading));
    const prints: FingerPrints[][] = [];
    for (const [touch, probe] of probes.entries()) {
      prints.push(
        await probe.fingers(this.model).catch((error: unknown) => {
          throw about(`touch ${String(touch + 1)}`, error, touch);
        }),
      );
    }
    const { person, size } = await this.#connection.call(
      "enrolInGallery",
      [this.#handle, id, prints, { finger, replace, allowDuplicate }],
      reading.signal,
    );
    this.#size = size;
    return person;
  }

  async list(options?: CallOptions): Promise<Person[]> {
    const [people, damage] = await this.#connection.call(
      "listGallery",
      [this.#handle],
      checked(options).signal,
    );
    for (const { problem } of damage) this.#onDamage(new RidgeprintError("damaged-record", problem));
    return people;
  }

  async verify(id: string, print: Print, options?: VerifyOptions): Promise<Comparison> {
    const { threshold, ...reading } = checked(options);
    checkedId(id);
    const probe = await new Probe(this.#connection, print, reading).template(this.model);
    return this.#connection.call("verifyInGallery", [this.#handle, id, probe, threshold], reading.signal);
  }

  async remove(id: string, options?: GalleryRemoveOptions): Promise<boolean> {
    const { signal, finger } = checked(options);
    const { found, size } = await this.#connection.call(
      "removeFromGallery",
      [this.#handle, checkedId(id), finger],
      signal,
    );
    this.#size = size;
    return found;
  }

  async search(print: Print, options?: SearchOptions): Promise<Candidate[]> {
    const { top, threshold, signal, dpi, source } = checked(options);
    const count = checkedTop(top);
    const probe = await new Probe(this.#connection, print, { dpi, source, signal }).template(this.model);
    const { hits, damage } = await this.#connection.call(
      "searchGallery",
      [this.#handle, probe, count, threshold],
      signal,
    );
    for (const { problem } of damage) this.#onDamage(new RidgeprintError("damaged-record", problem));
    return hits;
  }

  async save(options?: CallOptions): Promise<Blob> {
    return this.#connection.call("saveGallery", [this.#handle], checked(options).signal);
  }

  async close(): Promise<void> {
    // This fails only if the worker has gone, and the gallery with it.
    await this.#connection.call("closeGallery", [this.#handle]).catch(() => undefined);
  }

  async destroy(): Promise<void> {
    await this.close();
    if (this.#name !== undefined) await this.#connection.call("destroyGallery", [this.#name]);
  }

  async #addAll(entries: Entries, options: ExtractOptions): Promise<void> {
    const batch: { id: string; probe: Probe }[] = [];
    const take = (entry: GalleryEntry): boolean => {
      if (typeof entry !== "object" || (entry as unknown) === null)
        throw misuse("give each entry as { id, print }");
      const probe = new Probe(this.#connection, entry.print, options);
      return batch.push({ id: checkedId(entry.id), probe }) === BATCH;
    };
    const store = async (): Promise<void> => {
      const ids = batch.map(({ id }) => id);
      const templates: Uint8Array[] = [];
      // Each image is let go as soon as it has a template.
      for (let next = batch.shift(); next; next = batch.shift()) {
        const { id, probe } = next;
        templates.push(
          await probe.template(this.model).catch((error: unknown) => {
            throw about(JSON.stringify(id), error);
          }),
        );
      }
      this.#size = await this.#connection.call(
        "addToGallery",
        [this.#handle, ids, concat(templates)],
        options.signal,
      );
    };
    // `for await` would pause before the first entry, when the caller may already be reusing its buffer.
    if (Symbol.iterator in entries) {
      for (const entry of entries) if (take(entry)) await store();
    } else {
      for await (const entry of entries) if (take(entry)) await store();
    }
    if (batch.length > 0) await store();
  }
}

function isEntries(value: unknown): value is Entries {
  return (
    typeof value === "object" && value !== null && (Symbol.iterator in value || Symbol.asyncIterator in value)
  );
}
