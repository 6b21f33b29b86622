import type { ExtractOptions } from "ridgeprint";
import { find, make, part } from "../dom.js";
import { messageOf } from "../failures.js";
import { count } from "../words.js";
import type { DemoGallery } from "./demo-gallery.js";

/** Files that are being added. More may join while it runs. */
interface Run {
  files: { file: File; options: ExtractOptions }[];
  cancel: AbortController;
}

/** Adds files to the gallery, with progress, a way to cancel, and a report that names each failure. */
export class Additions {
  readonly #gallery: DemoGallery;
  readonly #progress: HTMLElement;
  readonly #report: HTMLElement;
  readonly #onFinished: () => void;
  #run: Run | undefined;
  #done = 0;
  /** A cancelled run may still be storing its last file. */
  #queue = Promise.resolve();

  constructor(card: HTMLElement, gallery: DemoGallery, onFinished: () => void) {
    this.#gallery = gallery;
    this.#onFinished = onFinished;
    this.#progress = part(card, ".progress");
    this.#report = part(card, ".report");
    // Each of these buttons hides itself, and would take the keyboard's place on the page with it.
    const onPress = (area: HTMLElement, action: () => void): void => {
      part(area, "button").onclick = () => {
        part(card, "h2").focus({ preventScroll: true });
        action();
      };
    };
    onPress(this.#progress, () => this.#cancel());
    onPress(this.#report, () => this.#dismiss());
  }

  add(files: File[], resolutionOf: (file: File) => ExtractOptions): void {
    const run = this.#run ?? this.#begin();
    for (const file of files) run.files.push({ file, options: resolutionOf(file) });
    this.#showProgress();
  }

  forget(): void {
    this.#cancel();
    this.#dismiss();
  }

  #begin(): Run {
    const run: Run = { files: [], cancel: new AbortController() };
    this.#done = 0;
    this.#queue = this.#queue.then(() => this.#work(run));
    return (this.#run = run);
  }

  async #work(run: Run): Promise<void> {
    const { signal } = run.cancel;
    for (const { file, options } of run.files) {
      const problem = await this.#gallery
        .add(file, { ...options, signal })
        .catch((error: unknown) => ({ error }));
      if (signal.aborted) break;
      if (problem) this.#tell(`${messageOf(problem.error, file)}.`);
      this.#done++;
      this.#showProgress();
    }
    if (this.#run === run) this.#run = undefined;
    this.#showProgress();
    this.#onFinished();
  }

  #cancel(): void {
    this.#run?.cancel.abort();
    this.#run = undefined;
    this.#showProgress();
  }

  #showProgress(): void {
    const total = this.#run?.files.length ?? 0;
    this.#progress.hidden = total === 0;
    Object.assign(find(this.#progress, "progress", HTMLProgressElement), {
      max: total || 1,
      value: this.#done,
    });
    part(this.#progress, "span").textContent = `Read ${String(this.#done)} of ${count(total, "file")}`;
  }

  #tell(problem: string): void {
    const list = part(this.#report, "ul");
    list.append(make("li", {}, problem));
    this.#report.hidden = false;
    part(this.#report, "strong").textContent = `${count(list.childElementCount, "file")} could not be added.`;
  }

  #dismiss(): void {
    part(this.#report, "ul").replaceChildren();
    this.#report.hidden = true;
  }
}
