import type { Analysis, ExtractOptions } from "ridgeprint";
import { find, fromTemplate, part } from "../dom.js";
import { ready, timed } from "../engine.js";
import { messageOf } from "../failures.js";
import { degrees, duration, leftOut, origin } from "../words.js";
import { drawAligned, sureMinutiae } from "./drawing.js";
import { ResolutionField } from "./resolution.js";
import { isSample } from "./samples.js";
import { offerZone } from "./zone.js";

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
  readonly #resolution = new ResolutionField(this.element, () => this.#readAgain());

  /** `onFiles` is for a page that shares out what one of its slots is given. */
  constructor(title: string, onChange: () => void, onFiles = (files: File[]): void => this.accept(files)) {
    this.#title = part(this.element, "h2").textContent = title;
    this.#onChange = onChange;
    this.#resolution.input.ariaLabel = `${title}: resolution in dpi`;
    const picker = offerZone(this.element, onFiles);
    picker.ariaLabel = `${title}: choose a file`;
    const clear = part(this.element, ".discard");
    clear.ariaLabel = `${title}: clear`;
    clear.onclick = () => {
      picker.focus();
      this.clear();
    };
  }

  get holdsSample(): boolean {
    return this.capture !== undefined && isSample(this.capture.file);
  }

  /** Takes the first file, and mentions the others. */
  accept([file, ...others]: File[]): void {
    if (!file) return;
    // A resolution that was typed beside an earlier file was that file's.
    if (this.capture && !this.holdsSample) this.#resolution.show({});
    this.adopt({ file, options: this.#resolution.of(file) });
    if (others.length > 0) part(this.element, ".extra").textContent = `${leftOut(others)}.`;
  }

  /** Takes a print from another slot, at the resolution that it had there. */
  adopt(capture: Capture): void {
    this.#resolution.show(capture.options);
    part(this.element, ".extra").textContent = "";
    void this.#analyse(capture);
  }

  clear(): void {
    if (this.capture === Slot.latest) Slot.latest = undefined;
    if (this.capture && !this.holdsSample) this.#resolution.show({});
    this.capture = undefined;
    part(this.element, ".extra").textContent = "";
    this.canvas.width = 0;
    this.#show("empty", "");
  }

  #readAgain(): void {
    if (!this.capture) return;
    const { file, options } = this.capture;
    const typed = this.#resolution.of(file);
    if (typed.dpi !== options.dpi) void this.#analyse({ file, options: typed });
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
      if (capture === this.capture) this.#show("failed", messageOf(error, capture.file));
    }
  }

  #showAnalysis(analysis: Analysis, milliseconds: number): void {
    const { aligned, quality, advice, radians } = analysis;
    const minutiae = `${String(sureMinutiae(aligned).length)} minutiae`;
    drawAligned(this.canvas, aligned);
    this.canvas.ariaLabel = `The print turned upright, with ${minutiae} marked`;
    const facts = [
      `Quality ${String(quality)}`,
      minutiae,
      `turned ${degrees(radians)}`,
      origin(analysis),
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
    part(this.element, ".discard").hidden = state === "empty";
    this.#onChange();
  }
}
