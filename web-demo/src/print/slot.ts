import type { Analysis, ExtractOptions } from "ridgeprint";
import { find, fromTemplate, part } from "../dom.js";
import { ready, timed } from "../engine.js";
import { degrees, duration, messageOf } from "../words.js";
import { drawAligned, sureMinutiae } from "./drawing.js";
import { offerZone, statedResolution } from "./zone.js";

export type SlotState = "empty" | "busy" | "ready" | "failed";

export interface Capture {
  file: File;
  options: ExtractOptions;
}

/** A drop zone, and the print that was last put in it. */
export class Slot {
  /** The last print that any slot could use. */
  static latest: Capture | undefined;

  readonly element = fromTemplate("slot");
  readonly canvas = find(this.element, "canvas", HTMLCanvasElement);
  state: SlotState = "empty";
  capture: Capture | undefined;
  analysis: Analysis | undefined;

  readonly #title: string;
  readonly #onChange: () => void;
  readonly #dpi = find(this.element, ".dpi input", HTMLInputElement);

  constructor(title: string, onChange: () => void) {
    this.#title = part(this.element, "h2").textContent = title;
    this.#onChange = onChange;
    this.#dpi.ariaLabel = `${title}: resolution in dpi`;
    this.#dpi.onchange = () => this.accept(this.capture?.file);
    offerZone(this.element, ([file]) => this.accept(file)).ariaLabel = `${title}: choose a file`;
  }

  accept(file: File | undefined): void {
    if (file) void this.#analyse({ file, options: statedResolution(this.element, file) });
  }

  /** Takes a print from another slot, at the resolution that it had there. */
  adopt(capture: Capture): void {
    this.#dpi.value = String(capture.options.dpi ?? "");
    void this.#analyse(capture);
  }

  clear(): void {
    this.capture = undefined;
    this.canvas.width = 0;
    this.#show("empty", "");
  }

  async #analyse(capture: Capture): Promise<void> {
    this.capture = capture;
    this.#show("busy", "Looking at the print…");
    try {
      const engine = await ready;
      const [analysis, milliseconds] = await timed(() => engine.analyse(capture.file, capture.options));
      // A slow answer about an earlier print is dropped.
      if (capture !== this.capture) return;
      Slot.latest = capture;
      this.#showAnalysis(analysis, milliseconds);
    } catch (error) {
      if (capture === this.capture) this.#show("failed", messageOf(error));
    }
  }

  #showAnalysis(analysis: Analysis, milliseconds: number): void {
    const { aligned, quality, advice, radians, dpi } = analysis;
    const minutiae = `${String(sureMinutiae(aligned).length)} minutiae`;
    drawAligned(this.canvas, aligned);
    this.canvas.ariaLabel = `The print turned upright, with ${minutiae} marked`;
    const facts = [
      `Quality ${String(quality)}`,
      minutiae,
      `turned ${degrees(radians)}`,
      `${String(dpi)} dpi`,
      duration(milliseconds),
    ];
    const summary = facts.map((fact) => fact.replace(" ", "\u00a0")).join(" · ");
    this.#show("ready", advice ? `${summary}\nA weak print: ${advice.message}.` : summary, analysis);
  }

  #show(state: SlotState, status: string, analysis?: Analysis): void {
    this.state = this.element.dataset.state = state;
    this.analysis = analysis;
    part(this.element, "h2").textContent = this.capture?.file.name ?? this.#title;
    part(this.element, ".status").textContent = status;
    this.canvas.hidden = state !== "ready";
    part(this.element, ".prompt").hidden = state === "ready";
    this.#onChange();
  }
}
