import type { Candidate, ExtractOptions, Gallery, Template } from "ridgeprint";
import { make, note, part } from "../dom.js";
import { ready, timed } from "../engine.js";
import { prepare, thumbnail } from "../print/drawing.js";
import { fetchSample } from "../print/samples.js";
import { count, messageOf } from "../words.js";

/** The layout of `samples/gallery.webp`. */
const SHEET = { columns: 10, prints: 100, firstFinger: 101, width: 176, height: 208, dpi: 250 };

/** A gallery in memory, of synthetic fingers and the user's own, with a picture of each. */
export class DemoGallery {
  readonly #element: HTMLElement;
  readonly #mosaic: HTMLElement;
  readonly #pictures = new Map<string, HTMLCanvasElement>();
  #own = 0;
  /** The gallery, once every change asked for so far is made. */
  #gallery: Promise<Gallery> | undefined;

  constructor(element: HTMLElement) {
    this.#element = element;
    this.#mosaic = part(element, ".mosaic");
  }

  open(): Promise<Gallery> {
    return (this.#gallery ??= this.#create());
  }

  async search(
    probe: Template,
    top: number,
  ): Promise<{ found: Candidate[]; among: number; milliseconds: number }> {
    const gallery = await this.open();
    const [found, milliseconds] = await timed(() => gallery.search(probe, { top }));
    return { found, among: gallery.size, milliseconds };
  }

  /** Adds each file under its name. One that cannot be used is reported, and the rest go in. */
  add(files: File[], resolutionOf: (file: File) => ExtractOptions): Promise<unknown> {
    return this.#change(async (gallery) => {
      const problems = [];
      for (const file of files) {
        try {
          const { template, aligned } = await (await ready).analyse(file, resolutionOf(file));
          const id = this.#unused(file.name);
          await gallery.add(id, template);
          this.#show(id, thumbnail(aligned)).classList.add("own");
          this.#own++;
          this.#describe();
        } catch (error) {
          problems.push(`${messageOf(error)}.`);
        }
      }
      this.#report(problems);
    });
  }

  /** Removing a print may leave its bytes in the gallery's memory, so the whole gallery goes. */
  forget(): void {
    this.#gallery = this.#gallery?.then(async (gallery) => {
      this.#report([]);
      if (this.#own === 0) return gallery;
      await gallery.close();
      return this.#create();
    });
    this.#gallery?.catch(() => undefined);
  }

  /** A copy of a print's picture. */
  picture(id: string): HTMLCanvasElement {
    const [original, copy] = [this.#pictures.get(id), make("canvas")];
    if (original) prepare(copy, original, 1).drawImage(original, 0, 0);
    return copy;
  }

  highlight(ids: string[]): void {
    for (const [id, picture] of this.#pictures) picture.classList.toggle("found", ids.includes(id));
    this.#mosaic.classList.toggle("dimmed", ids.length > 0);
  }

  #change(change: (gallery: Gallery) => Promise<void>): Promise<Gallery> {
    return (this.#gallery = this.open().then((gallery) => change(gallery).then(() => gallery)));
  }

  #create(): Promise<Gallery> {
    this.#own = 0;
    this.#pictures.clear();
    this.#mosaic.replaceChildren();
    return this.#fill().catch((error: unknown) => {
      this.#gallery = undefined;
      note(this.#element, `The gallery could not be made: ${messageOf(error)}.`, "bad");
      throw error;
    });
  }

  async #fill(): Promise<Gallery> {
    const { columns, prints, firstFinger, width, height, dpi } = SHEET;
    note(this.#element, "Loading the synthetic prints…");
    const [engine, sheet] = await Promise.all([ready, fetchSample("gallery.webp").then(createImageBitmap)]);
    const entries = [];
    for (let index = 0; index < prints; index++) {
      const [id, picture] = [`Synthetic finger ${String(firstFinger + index)}`, make("canvas")];
      const [left, top] = [width * (index % columns), height * Math.floor(index / columns)];
      prepare(picture, SHEET, 1).drawImage(sheet, -left, -top);
      entries.push({ id, print: await engine.extract(picture, { dpi }) });
      this.#show(id, picture);
      // Every tenth, since a screen reader speaks each change.
      if (index % 10 === 0)
        note(this.#element, `Extracting synthetic prints… ${String(index)} of ${String(prints)}`);
    }
    const gallery = await engine.openGallery();
    await gallery.add(entries);
    this.#describe();
    return gallery;
  }

  #show(id: string, picture: HTMLCanvasElement): HTMLCanvasElement {
    picture.title = id;
    this.#pictures.set(id, picture);
    return this.#mosaic.appendChild(picture);
  }

  /** Every pasted image has one name. */
  #unused(name: string): string {
    let id = name;
    for (let copy = 2; this.#pictures.has(id); copy++) id = `${name} (${String(copy)})`;
    return id;
  }

  #describe(): void {
    const own = this.#own > 0 ? ` and ${count(this.#own, "print")} of your own` : "";
    note(this.#element, `${String(SHEET.prints)} synthetic fingers${own}, extracted in this tab.`);
  }

  #report(problems: string[]): void {
    const lines = [`${count(problems.length, "file")} could not be added.`, ...problems.slice(0, 5)];
    part(this.#element, ".skipped").textContent = problems.length > 0 ? lines.join("\n") : "";
  }
}
