import { part } from "../dom.js";
import { ready } from "../engine.js";
import { type Page, pageElement } from "../navigation.js";
import { drawOriginal } from "../print/drawing.js";
import { nextOf, type Pair, shareOut } from "../print/pair.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { aimPastes } from "../print/zone.js";
import { sameness } from "../words.js";

/** Enrols a hand for as long as the tab is open, and verifies others against it. */
export class HandPage implements Page {
  readonly #element = pageElement("hand");
  readonly #enrolled = this.#step("enrol", "Hand to enrol");
  readonly #probe = this.#step("verify", "Hand to verify");
  readonly #verdict = new Verdict();

  constructor() {
    part(this.#element, ".columns").after(this.#verdict.element);
    offerSamples(this.#element, (files) => this.#take(files, this.#enrolled));
    this.#judge();
  }

  forget(): void {
    this.#enrolled.clear();
    this.#probe.clear();
  }

  #step(name: string, title: string): Slot {
    const onChange = (): void => {
      void showPhoto(slot);
      this.#judge();
    };
    const slot: Slot = new Slot(title, onChange, (files) => this.#take(files, slot));
    part(this.#element, `[data-step=${name}]`).append(slot.element);
    return slot;
  }

  #take(files: File[], aimedAt: Slot): void {
    shareOut(files, [this.#enrolled, this.#probe], aimedAt);
  }

  #judge(): void {
    const slots: Pair = [this.#enrolled, this.#probe];
    aimPastes(this.#element, nextOf(slots).element);
    const [enrolled, probe] = slots.map((slot) => slot.analysis?.template);
    if (enrolled) this.#verdict.waitFor(slots, "Enrolled", "Now show the same hand again, or another.");
    else this.#verdict.waitFor(slots, "Waiting for a hand", "Enrol one with the camera, or try a sample.");
    if (!enrolled || !probe) return;
    const answer = ready.then((engine) => engine.compare(enrolled, probe));
    this.#verdict.follow(answer, (comparison) => {
      this.#verdict.decide(comparison, {
        headline: comparison.match ? sameness(enrolled, probe) : "No match",
      });
      this.#verdict.reveal();
    });
  }
}

/** A slot shows one finger's ridges. Here the whole photo says more. */
async function showPhoto(slot: Slot): Promise<void> {
  const { capture, analysis } = slot;
  if (!capture || !analysis?.fingertips.length) return;
  const photo = await createImageBitmap(capture.file).catch(() => undefined);
  if (photo && analysis === slot.analysis) {
    drawOriginal(slot.canvas, photo, analysis.fingertips);
    slot.canvas.ariaLabel = "The photo, with a ring round each fingertip that was found";
  }
  photo?.close();
}
