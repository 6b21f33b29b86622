import type { Analysis, Engine, Template } from "ridgeprint";
import { find, messageOf } from "./dom.js";
import { drawAligned } from "./drawing.js";

export type SlotState = "empty" | "busy" | "ready" | "failed";

/** A drop zone, and the print that was last put in it. */
export class Slot {
  readonly element: HTMLElement;
  state: SlotState = "empty";
  template: Template | undefined;

  readonly #engine: Promise<Engine>;
  readonly #onChange: () => void;
  readonly #dpi: HTMLInputElement;
  #file: File | undefined;
  /** Counts prints, so that a slow answer about an earlier one is dropped. */
  #turn = 0;

  constructor(title: string, engine: Promise<Engine>, onChange: () => void) {
    const parts = find(document, "#slot", HTMLTemplateElement).content.cloneNode(true) as DocumentFragment;
    this.element = find(parts, ".slot", HTMLElement);
    this.#engine = engine;
    this.#onChange = onChange;
    this.#dpi = find(parts, ".dpi input", HTMLInputElement);
    this.#dpi.ariaLabel = `${title}: resolution in dpi`;
    this.#dpi.onchange = () => void this.#analyse();
    find(parts, "h2", HTMLElement).textContent = title;

    const picker = find(parts, ".file", HTMLInputElement);
    picker.ariaLabel = `${title}: choose a file`;
    picker.onchange = () => {
      this.accept(picker.files?.[0]);
      picker.value = "";
    };
    this.element.ondragover = () => this.element.classList.add("dragging");
    this.element.ondragleave = this.element.ondrop = () => this.element.classList.remove("dragging");
  }

  accept(file: File | undefined): void {
    if (!file) return;
    this.#file = file;
    find(this.element, "h2", HTMLElement).textContent = file.name;
    void this.#analyse();
  }

  /** Accepts a file whose own resolution is known to be right. */
  acceptSample(file: File): void {
    this.#dpi.value = "";
    this.accept(file);
  }

  async #analyse(): Promise<void> {
    const file = this.#file;
    if (!file) return;
    const turn = ++this.#turn;
    this.#show("busy", "Looking at the print…");
    try {
      const engine = await this.#engine;
      const started = performance.now();
      const analysis = await engine.analyse(file, this.#dpi.value ? { dpi: this.#dpi.valueAsNumber } : {});
      if (turn === this.#turn) this.#showAnalysis(analysis, performance.now() - started);
    } catch (error) {
      if (turn === this.#turn) this.#show("failed", messageOf(error));
    }
  }

  #showAnalysis({ template, aligned, quality, advice, radians, dpi }: Analysis, milliseconds: number): void {
    const canvas = find(this.element, "canvas", HTMLCanvasElement);
    const minutiae = drawAligned(canvas, aligned);
    canvas.ariaLabel = `The print turned upright, with ${String(minutiae)} minutiae marked`;
    const facts = [
      `Quality ${String(quality)}`,
      `${String(minutiae)} minutiae`,
      `turned ${Math.abs((radians * 180) / Math.PI).toFixed(0)}°`,
      `${String(dpi)} dpi`,
      `${milliseconds.toFixed(0)} ms`,
    ];
    const summary = facts.map((fact) => fact.replace(" ", "\u00a0")).join(" · ");
    this.#show("ready", advice ? `${summary}\nA weak print: ${advice.message}.` : summary, template);
  }

  #show(state: SlotState, status: string, template?: Template): void {
    this.state = this.element.dataset.state = state;
    this.template = template;
    find(this.element, ".status", HTMLElement).textContent = status;
    find(this.element, "canvas", HTMLCanvasElement).hidden = state !== "ready";
    find(this.element, ".prompt", HTMLElement).hidden = state === "ready";
    this.#onChange();
  }
}
