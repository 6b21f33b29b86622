import type { Analysis } from "ridgeprint";
import { make, part } from "../dom.js";
import { BACKEND_NAMES, startup, timed } from "../engine.js";
import { type Page, pageElement } from "../navigation.js";
import { offerSamples, sampleFile } from "../print/samples.js";
import { type Capture, Slot } from "../print/slot.js";
import { duration, messageOf } from "../words.js";
import { clearStages, showStages } from "./stages.js";

const RUNS = 5;
const FIRST_SAMPLE = "1_1.png";

export class HowPage implements Page {
  readonly #element = pageElement("how");
  readonly #stages = part(this.#element, ".stages");
  readonly #slot = new Slot("Your print", () => void this.#follow());

  constructor() {
    part(this.#element, ".source").prepend(this.#slot.element);
    offerSamples(this.#element, (files) => this.accept(files));
  }

  /** Follows the print that was last given on any page, or else a sample. */
  enter(): void {
    if (Slot.latest && Slot.latest !== this.#slot.capture) this.#slot.adopt(Slot.latest);
    else if (!this.#slot.capture) void this.#showSample();
  }

  accept([file]: File[]): void {
    this.#slot.accept(file);
  }

  forget(): void {
    Slot.latest = undefined;
    this.#slot.clear();
  }

  async #showSample(): Promise<void> {
    void this.#follow();
    const file = await sampleFile(FIRST_SAMPLE).catch(() => undefined);
    if (!this.#slot.capture) this.#slot.accept(file);
  }

  async #follow(): Promise<void> {
    const { capture, analysis } = this.#slot;
    const show = (facts: Record<string, string>): void => {
      if (analysis !== this.#slot.analysis) return;
      const rows = Object.entries(facts).flatMap(([name, value]) => [
        make("dt", {}, name),
        make("dd", {}, value),
      ]);
      part(this.#element, ".timings").replaceChildren(...rows);
    };
    clearStages(this.#stages);
    try {
      const waiting = capture && this.#slot.state !== "failed" ? "measuring…" : "needs a print";
      show({ ...(await engineFacts()), Extraction: waiting, Comparison: waiting });
      if (!capture || !analysis) return;
      // Browsers cannot draw every format that the engine reads.
      const original = await createImageBitmap(capture.file).catch(() => undefined);
      if (analysis !== this.#slot.analysis) return;
      showStages(this.#stages, analysis, original);
      show({ ...(await engineFacts()), ...(await measure(capture, analysis)) });
    } catch (error) {
      show({ Failure: messageOf(error) });
    }
  }
}

async function engineFacts(): Promise<Record<string, string>> {
  const [{ backend, model }, milliseconds] = await startup;
  return {
    "Runs on": BACKEND_NAMES[backend],
    Model: model.slice(0, 8),
    "Download and start": duration(milliseconds),
  };
}

async function measure({ file, options }: Capture, { template }: Analysis): Promise<Record<string, string>> {
  const [engine] = await startup;
  return {
    Extraction: await median(() => engine.extract(file, options)),
    Comparison: await median(() => engine.compare(template, template)),
  };
}

async function median(call: () => Promise<unknown>): Promise<string> {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push((await timed(call))[1]);
  return duration(times.sort((a, b) => a - b)[RUNS >> 1] ?? NaN);
}
