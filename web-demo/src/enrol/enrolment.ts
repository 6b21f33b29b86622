import { type Analysis, RidgeprintError } from "ridgeprint";
import { find, make, note, part } from "../dom.js";
import { ready } from "../engine.js";
import { thumbnail } from "../print/drawing.js";
import { offerSamples } from "../print/samples.js";
import { offerZone, statedResolution } from "../print/zone.js";
import { count, messageOf } from "../words.js";
import { withVault } from "./vault.js";

const TOUCHES = 3;

/** Gathers touches of one finger, and stores them under a name. */
export class Enrolment {
  readonly element: HTMLFormElement;
  readonly #name: HTMLInputElement;
  readonly #onEnrolled: (id: string) => void;
  #touches: Analysis[] = [];
  #enrolled: string[] = [];
  /** Touches and submissions are taken in turn, so that none sees the list half changed. */
  #queue = Promise.resolve();

  constructor(form: HTMLFormElement, onEnrolled: (id: string) => void) {
    this.element = form;
    this.#onEnrolled = onEnrolled;
    this.#name = find(form, "[name=person]", HTMLInputElement);
    this.#name.oninput = () => this.#labelButton();
    offerZone(form, (files) => this.accept(files));
    offerSamples(form, (files) => this.accept(files));
    form.onsubmit = (event) => {
      event.preventDefault();
      const [id, replace] = [this.#id(), this.#replaces()];
      this.#inTurn(() => this.#enrol(id, replace));
    };
    this.clear();
  }

  isUnderWay(): boolean {
    return this.#touches.length > 0 || this.#enrolled.length === 0;
  }

  setEnrolled(ids: string[]): void {
    this.#enrolled = ids;
    this.#labelButton();
  }

  accept(files: File[]): void {
    this.#inTurn(async () => {
      const problems = [];
      for (const file of files) problems.push(await this.#add(file).catch(messageOf));
      const refusals = problems.filter(Boolean).map((problem) => `${problem}.`);
      if (refusals.length > 0) note(this.element, refusals.slice(0, TOUCHES).join("\n"), "bad");
    });
  }

  clear(): void {
    this.#inTurn(() => this.#reset());
  }

  #reset(): void {
    this.#name.value = "";
    this.#labelButton();
    this.#show([]);
  }

  #inTurn(step: () => Promise<void> | void): void {
    this.#queue = this.#queue.then(step);
  }

  /** Resolves to why the touch was not kept, or to nothing. */
  async #add(file: File): Promise<string> {
    if (this.#touches.length === TOUCHES) return `${file.name} was left out: three touches are enough`;
    const touch = await (await ready).analyse(file, statedResolution(this.element, file));
    this.#show([...this.#touches, touch]);
    return "";
  }

  async #enrol(id: string, replace: boolean): Promise<void> {
    const templates = this.#touches.map(({ template }) => template);
    if (!id) {
      note(this.element, "Give a name.", "bad");
      return;
    }
    if (templates.length === 0) {
      note(this.element, "Add at least one touch first.", "bad");
      return;
    }
    try {
      const { touches } = await withVault((vault) => vault.enroll(id, templates, { replace }));
      this.#reset();
      note(this.element, `${id} is enrolled, from ${count(touches, "touch", "touches")}.`, "good");
      this.#onEnrolled(id);
    } catch (error) {
      const { touch, code } = error instanceof RidgeprintError ? error : ({} as Partial<RidgeprintError>);
      if (touch !== undefined) this.#discard(touch);
      // Another tab took the name, so this one's list is behind.
      if (code === "duplicate-id") this.#onEnrolled(id);
      note(this.element, `Not enrolled: ${messageOf(error)}.`, "bad");
    }
  }

  #discard(index: number): void {
    this.#show(this.#touches.toSpliced(index, 1));
  }

  #show(touches: Analysis[]): void {
    this.#touches = touches;
    const cells = Array.from({ length: TOUCHES }, (_, index) => this.#cell(index));
    part(this.element, ".touches").replaceChildren(...cells);
    const missing = TOUCHES - touches.length;
    const weak = touches.findLastIndex(({ advice }) => advice);
    const advice = touches[weak]?.advice?.message;
    // It is not refused, since a small sensor gives nothing better.
    if (advice)
      note(
        this.element,
        `Touch ${String(weak + 1)} is weak: ${advice}. Best discard it, and touch again.`,
        "bad",
      );
    else if (missing === TOUCHES)
      note(this.element, "Give up to three touches of one finger. Three are best.");
    else if (missing > 0) note(this.element, `A good touch. Add ${String(missing)} more, or enrol now.`);
    else note(this.element, "Three good touches: ready to enrol.");
  }

  #cell(index: number): HTMLElement {
    const touch = this.#touches[index];
    const name = `Touch ${String(index + 1)}`;
    if (!touch) return make("li", { className: "vacant" }, name);
    const discard = make("button", { type: "button", ariaLabel: `Discard ${name.toLowerCase()}` }, "×");
    discard.onclick = () => {
      this.#inTurn(() => this.#show(this.#touches.filter((other) => other !== touch)));
      part(this.element, ".zone input").focus();
    };
    return make(
      "li",
      { className: touch.advice ? "weak" : "" },
      thumbnail(touch.aligned),
      make("small", {}, `Quality ${String(touch.quality)}`),
      discard,
    );
  }

  #id(): string {
    return this.#name.value.trim();
  }

  #replaces(): boolean {
    return this.#enrolled.includes(this.#id());
  }

  /** An enrolment is overwritten only by a button that says so. */
  #labelButton(): void {
    part(this.element, "[type=submit]").textContent = this.#replaces() ? "Replace enrolment" : "Enrol";
  }
}
