import { type Engine, Gallery } from "#bindings";
import { openNamedFile, removeNamedFile } from "#named-file";
import { copyOf } from "../bytes.js";
import { misuse, RidgeprintError, storageError } from "../errors.js";
import type { Found, Methods, Place, Result } from "../protocol.js";
import type { Comparison, Person } from "../types.js";
import { fill, type GalleryFile, snapshot } from "./gallery-file.js";
import { memoryFile } from "./memory-file.js";
import { addModel, engineOf, modelFile } from "./models.js";
import { state } from "./state.js";

/** The bindings' gallery, on its file. */
class OpenGallery {
  readonly file: GalleryFile;
  readonly #gallery: Gallery;
  #writeError: unknown;

  constructor(file: GalleryFile, model: string) {
    this.file = file;
    const write = (at: number, bytes: Uint8Array): void => {
      try {
        file.write(at, bytes);
      } catch (error) {
        this.#writeError = error;
        throw error;
      }
    };
    this.#gallery = this.#explaining(() => Gallery.open({ ...file, write }, modelFile(model)));
  }

  use<T>(work: (gallery: Gallery) => T): T {
    return this.#explaining(() => work(this.#gallery));
  }

  /** The bindings say only that storage failed; a full quota has a code of its own. */
  #explaining<T>(work: () => T): T {
    this.#writeError = undefined;
    try {
      return work();
    } catch (thrown) {
      throw this.#writeError && !(thrown instanceof Error) ? storageError(this.#writeError) : thrown;
    }
  }
}

const opened = new Map<number, OpenGallery>();

async function open(place: Place, model: string, from?: Blob): Promise<OpenGallery> {
  const file = typeof place === "string" ? await openNamedFile(place) : memoryFile(place);
  const isNew = file.size() === 0;
  try {
    if (from && !isNew)
      throw misuse("a gallery of that name exists; destroy it first, or choose another name");
    if (from) await fill(file, from);
    return new OpenGallery(file, model);
  } catch (error) {
    // Half a file would make the name unusable.
    if (isNew) file.truncate(0);
    file.close();
    throw error;
  }
}

async function galleryOf(handle: number): Promise<OpenGallery> {
  const held = state.galleries.get(handle);
  if (!held) throw new RidgeprintError("closed", "this gallery was closed; open it again");
  const gallery = opened.get(handle) ?? (await open(held.place, held.model));
  opened.set(handle, gallery);
  return gallery;
}

async function withEngine<T>(handle: number, work: (gallery: Gallery, engine: Engine) => T): Promise<T> {
  const gallery = await galleryOf(handle);
  const engine = await engineOf(gallery.use((inner) => inner.model()));
  return gallery.use((inner) => work(inner, engine));
}

function closeGallery(handle: number): void {
  const gallery = opened.get(handle);
  opened.delete(handle);
  state.galleries.delete(handle);
  gallery?.file.close();
  gallery?.use((inner) => inner.free());
}

/** Lets go of every file without entering the wasm module. */
export function closeGalleries(): void {
  for (const { file } of opened.values()) file.close();
}

export const galleryMethods: Pick<Methods, Extract<keyof Methods, `${string}Gallery`>> = {
  async openGallery(handle, name, from, ownModel) {
    const place = name ?? { size: 0, pages: new Map() };
    const gallery = await open(place, ownModel, from);
    opened.set(handle, gallery);
    try {
      const model = gallery.use((inner) => inner.model());
      if (!state.models.has(model)) await addModel(copyOf(gallery.use((inner) => inner.modelFile())));
      state.galleries.set(handle, { place, model });
      return { model, size: gallery.use((inner) => inner.size()) };
    } catch (error) {
      if (from) gallery.file.truncate(0);
      closeGallery(handle);
      throw error;
    }
  },

  addToGallery: async (handle, ids, templates) =>
    (await galleryOf(handle)).use((gallery) => {
      gallery.add(ids, templates);
      return gallery.size();
    }),

  enrolInGallery: (handle, id, prints, { finger, replace, allowDuplicate }) =>
    withEngine(handle, (gallery, engine) => ({
      person: gallery.enrol(engine, id, prints, finger, replace, allowDuplicate) as Person,
      size: gallery.size(),
    })),

  removeFromGallery: async (handle, id, finger) =>
    (await galleryOf(handle)).use((gallery) => ({ found: gallery.remove(id, finger), size: gallery.size() })),

  listGallery: async (handle) =>
    (await galleryOf(handle)).use((gallery) => gallery.list() as Result<"listGallery">),

  verifyInGallery: (handle, id, probe, threshold) =>
    withEngine(handle, (gallery, engine) => gallery.verify(engine, id, probe, threshold) as Comparison),

  searchGallery: (handle, probe, top, threshold) =>
    withEngine(handle, (gallery, engine) => gallery.search(engine, probe, top, threshold) as Found),

  saveGallery: async (handle) => snapshot((await galleryOf(handle)).file),
  closeGallery,
  destroyGallery: removeNamedFile,
};
