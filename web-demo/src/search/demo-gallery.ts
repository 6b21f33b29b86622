import type { Candidate, ExtractOptions, Gallery, Template } from "ridgeprint";
import { make, note, part } from "../dom.js";
import { ready, timed } from "../engine.js";
import { messageOf } from "../failures.js";
import { prepare, thumbnail } from "../print/drawing.js";
import { count } from "../words.js";
import { SYNTHETIC_PRINTS, type SyntheticPrint, syntheticPrints } from "./synthetic.js";

/** An id has at most 255 bytes, and a file's name may have more. */
const LONGEST_NAME = 60;

/** A gallery in memory, of synthetic fingers and the user's own, with a picture of each. */
export class DemoGallery {
  readonly #element: HTMLElement;
  readonly #ownList: HTMLElement;
  readonly #onRemoved: () => void;
  readonly #own = new Map<string, HTMLCanvasElement>();
  #synthetic: SyntheticPrint[] = [];
  #extracted: Promise<void> | undefined;
  #gallery: Promise<Gallery> | undefined;

  constructor(element: HTMLElement, onRemoved: () => void) {
    this.#element = element;
    this.#ownList = part(element, ".own");
    this.#onRemoved = onRemoved;
  }

  open(): Promise<Gallery> {
    return (this.#gallery ??= this.#create().catch((error: unknown) => {
      this.#gallery = this.#extracted = undefined;
      note(this.#element, `The gallery could not be made: ${messageOf(error)}.`, "bad");
      throw error;
    }));
  }

  async search(
    probe: Template,
    top: number,
  ): Promise<{ found: Candidate[]; among: number; milliseconds: number }> {
    const gallery = await this.open();
    const [found, milliseconds] = await timed(() => gallery.search(probe, { top }));
    return { found, among: gallery.size, milliseconds };
  }

  /** Adds a file under its name. Its caller adds one at a time. */
  async add(file: File, options: ExtractOptions): Promise<void> {
    const opened = this.open();
    const gallery = await opened;
    const { template, aligned } = await (await ready).analyse(file, options);
    const id = this.#unused(file.name);
    await gallery.add(id, template, { signal: options.signal });
    if (opened === this.#gallery) this.#showOwn(id, thumbnail(aligned));
  }

  /** Removing a print may leave its bytes in the gallery's memory, so the whole gallery goes. */
  forget(): void {
    if (!this.#gallery) return;
    this.#gallery.then((gallery) => gallery.close()).catch(() => undefined);
    this.#gallery = undefined;
    this.#own.clear();
    this.#ownList.replaceChildren();
    this.open().catch(() => undefined);
  }

  /** A copy of a print's picture. */
  picture(id: string): HTMLCanvasElement {
    const [original, copy] = [this.#pictures().get(id), make("canvas")];
    if (original) prepare(copy, original, 1).drawImage(original, 0, 0);
    return copy;
  }

  highlight(ids: string[]): void {
    for (const [id, picture] of this.#pictures()) picture.classList.toggle("found", ids.includes(id));
    this.#element.classList.toggle("dimmed", ids.length > 0);
  }

  async #create(): Promise<Gallery> {
    await (this.#extracted ??= this.#extractSynthetic());
    const gallery = await (await ready).openGallery();
    await gallery.add(this.#synthetic);
    this.#describe();
    return gallery;
  }

  async #extractSynthetic(): Promise<void> {
    const mosaic = part(this.#element, ".mosaic");
    mosaic.replaceChildren();
    this.#synthetic = [];
    note(this.#element, "Loading the synthetic prints…");
    for await (const print of syntheticPrints()) {
      mosaic.append(print.picture);
      const done = this.#synthetic.push(print);
      // Every tenth, since a screen reader speaks each change.
      if (done % 10 === 0)
        note(this.#element, `Extracting synthetic prints… ${String(done)} of ${String(SYNTHETIC_PRINTS)}`);
    }
  }

  #showOwn(id: string, picture: HTMLCanvasElement): void {
    const remove = make("button", { type: "button", className: "discard", ariaLabel: `Remove ${id}` }, "×");
    const tile = make("li", { title: id }, picture, make("small", {}, id), remove);
    remove.onclick = () => {
      part(this.#element, "h2").focus({ preventScroll: true });
      tile.remove();
      this.#remove(id).catch((error: unknown) => note(this.#element, `${id}: ${messageOf(error)}.`, "bad"));
    };
    this.#own.set(id, picture);
    this.#ownList.append(tile);
    this.#describe();
  }

  async #remove(id: string): Promise<void> {
    await (await this.open()).remove(id);
    this.#own.delete(id);
    this.#describe();
    this.#onRemoved();
  }

  #pictures(): Map<string, HTMLCanvasElement> {
    return new Map([...this.#synthetic.map(({ id, picture }) => [id, picture] as const), ...this.#own]);
  }

  /** Every pasted image has one name, and so may files of different folders. */
  #unused(fileName: string): string {
    const taken = this.#pictures();
    const name =
      fileName.length > LONGEST_NAME ? `${Array.from(fileName).slice(0, LONGEST_NAME).join("")}…` : fileName;
    let id = name;
    for (let copy = 2; taken.has(id); copy++) id = `${name} (${String(copy)})`;
    return id;
  }

  #describe(): void {
    const own = this.#own.size > 0 ? ` and ${count(this.#own.size, "print")} of your own` : "";
    note(this.#element, `${String(SYNTHETIC_PRINTS)} synthetic fingers${own}, extracted in this tab.`);
  }
}
