import type { Analysis, ExtractOptions, Template } from "ridgeprint";
import { make, type Tone } from "../dom.js";
import { ready } from "../engine.js";
import { messageOf } from "../failures.js";
import { thumbnail } from "../print/drawing.js";
import { origin } from "../words.js";

const MOST = 3;

/** A file that cannot be used keeps its place, since another resolution may put it right. */
interface Touch {
  file: File;
  dpi: number | undefined;
  analysis?: Analysis;
  problem?: string;
}

/** The touches that are to be enrolled, as a row of pictures. Its caller makes one change at a time. */
export class Touches {
  readonly #element: HTMLElement;
  readonly #onDiscard: (file: File) => void;
  #touches: Touch[] = [];
  /** The one that the vault refused. That was a verdict on them all, so any change withdraws it. */
  #refused: Touch | undefined;

  constructor(element: HTMLElement, onDiscard: (file: File) => void) {
    this.#element = element;
    this.#onDiscard = onDiscard;
    this.clear();
  }

  get count(): number {
    return this.#touches.length;
  }

  /** There are none while any touch is unusable. */
  templates(): Template[] {
    const templates = this.#touches.flatMap(({ analysis }) => analysis?.template ?? []);
    return templates.length === this.count ? templates : [];
  }

  /** Fills the vacant places, then those of marked touches. It gives the files that found none. */
  async add(files: File[], resolutionOf: (file: File) => ExtractOptions): Promise<File[]> {
    const places = Array.from({ length: MOST }, (_, index) => index);
    const free = [
      ...places.slice(this.count),
      ...places.filter((index) => this.#isMarked(this.#touches[index])),
    ];
    for (const [turn, place] of free.entries()) {
      const file = files[turn];
      if (file) this.#show(this.#touches.toSpliced(place, 1, await read(file, resolutionOf(file))));
    }
    return files.slice(free.length);
  }

  /** Resolves to whether any touch was read at a new resolution. */
  async readAgain(resolutionOf: (file: File) => ExtractOptions): Promise<boolean> {
    if (this.#touches.every(({ file, dpi }) => resolutionOf(file).dpi === dpi)) return false;
    this.#show(await Promise.all(this.#touches.map(({ file }) => read(file, resolutionOf(file)))));
    return true;
  }

  markRefused(index: number): void {
    this.#show(this.#touches, this.#touches[index]);
  }

  discard(file: File): void {
    this.#show(this.#touches.filter((touch) => touch.file !== file));
  }

  clear(): void {
    this.#show([]);
  }

  /** What to do next. */
  guidance(): [string, Tone] {
    const problems = this.#touches.flatMap(({ problem }, index) =>
      problem ? `Touch ${String(index + 1)} cannot be used. ${problem}.` : [],
    );
    if (problems.length > 0) return [problems.join("\n"), "bad"];
    const weak = this.#touches.findLastIndex(({ analysis }) => analysis?.advice);
    const advice = this.#touches[weak]?.analysis?.advice?.message;
    // It is not refused, since a small sensor gives nothing better.
    if (advice)
      return [`Touch ${String(weak + 1)} is weak: ${advice}. Best discard it, and touch again.`, "bad"];
    if (this.count === 0) return ["Give up to three touches of one finger. Three are best.", "plain"];
    if (this.count < MOST)
      return [`A good touch. Add ${String(MOST - this.count)} more, or enrol now.`, "plain"];
    return ["Three good touches: ready to enrol.", "plain"];
  }

  #isMarked(touch: Touch | undefined): boolean {
    return touch !== undefined && (touch === this.#refused || !touch.analysis);
  }

  #show(touches: Touch[], refused?: Touch): void {
    this.#touches = touches;
    this.#refused = refused;
    this.#element.replaceChildren(...Array.from({ length: MOST }, (_, index) => this.#cell(index)));
  }

  #cell(index: number): HTMLElement {
    const touch = this.#touches[index];
    const name = `Touch ${String(index + 1)}`;
    if (!touch) return make("li", { className: "vacant" }, name);
    const { analysis, file } = touch;
    const discard = make(
      "button",
      { type: "button", className: "discard", ariaLabel: `Discard ${name.toLowerCase()}` },
      "×",
    );
    discard.onclick = () => this.#onDiscard(file);
    const facts =
      analysis && `quality\u00a0${String(analysis.quality)} · ${origin(analysis).replace(" ", "\u00a0")}`;
    const isMarked = this.#isMarked(touch);
    return make(
      "li",
      { className: isMarked ? "marked" : analysis?.advice ? "weak" : "" },
      analysis ? thumbnail(analysis.aligned) : make("span", {}, file.name),
      make("small", {}, `${name}: ${isMarked || !facts ? "refused" : facts}`),
      discard,
    );
  }
}

async function read(file: File, options: ExtractOptions): Promise<Touch> {
  const { dpi } = options;
  try {
    return { file, dpi, analysis: await (await ready).analyse(file, options) };
  } catch (error) {
    return { file, dpi, problem: messageOf(error, file) };
  }
}
