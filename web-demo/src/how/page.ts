import { part } from "../dom.js";
import { ready } from "../engine.js";
import { type Page, pageElement } from "../navigation.js";
import { rgbaOf } from "../print/drawing.js";
import { offerSamples, sampleFile } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { aimPastes } from "../print/zone.js";
import { clearStages, showStages } from "./stages.js";
import { Timings } from "./timings.js";

const FIRST_SAMPLE = "1_1.png";

export class HowPage implements Page {
  readonly #element = pageElement("how");
  readonly #stages = part(this.#element, ".stages");
  readonly #slot = new Slot("Your print", () => void this.#follow());
  readonly #timings = new Timings(part(this.#element, ".device"), this.#slot);

  constructor() {
    part(this.#element, ".source").prepend(this.#slot.element);
    offerSamples(this.#element, (files) => this.#slot.accept(files));
    aimPastes(this.#element, this.#slot.element);
  }

  /** Follows the print that was last given on any page, or else a sample. */
  enter(): void {
    if (Slot.latest && Slot.latest !== this.#slot.capture) this.#slot.adopt(Slot.latest);
    else if (!this.#slot.capture) void this.#showSample();
  }

  forget(): void {
    Slot.latest = undefined;
    this.#slot.clear();
  }

  async #showSample(): Promise<void> {
    void this.#timings.measure();
    const file = await sampleFile(FIRST_SAMPLE).catch(() => undefined);
    if (file && !this.#slot.capture) this.#slot.accept([file]);
  }

  async #follow(): Promise<void> {
    const { capture, analysis } = this.#slot;
    clearStages(this.#stages);
    if (capture && analysis) {
      const original = await pictureOf(capture.file);
      if (analysis !== this.#slot.analysis) return;
      showStages(this.#stages, capture.file.name, analysis, original);
      original.close();
    }
    await this.#timings.measure();
  }
}

/** The browser keeps a photo's colour, but cannot draw every format that the engine reads. */
function pictureOf(file: File): Promise<ImageBitmap> {
  return createImageBitmap(file).catch(async () =>
    createImageBitmap(rgbaOf(await (await ready).decode(file))),
  );
}
