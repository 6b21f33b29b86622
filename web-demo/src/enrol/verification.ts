import { RidgeprintError } from "ridgeprint";
import { find } from "../dom.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { count, messageOf } from "../words.js";
import { withVault } from "./vault.js";

/** Checks a touch against one enrolled name, or against them all. */
export class Verification {
  readonly element: HTMLElement;
  readonly #claim: HTMLSelectElement;
  readonly #slot = new Slot("Touch to verify", () => this.#judge());
  readonly #verdict = new Verdict();
  #enrolled: string[] = [];

  constructor(element: HTMLElement) {
    this.element = element;
    this.#claim = find(element, "select", HTMLSelectElement);
    this.#claim.onchange = () => this.#judge();
    element.append(this.#slot.element, this.#verdict.element);
    offerSamples(element, (files) => this.accept(files));
    this.setEnrolled([]);
  }

  setEnrolled(ids: string[], chosen = this.#claim.value): void {
    const wasEmpty = this.#enrolled.length === 0;
    const changed = chosen !== this.#claim.value || JSON.stringify(ids) !== JSON.stringify(this.#enrolled);
    this.#enrolled = ids;
    const options = ids.map((id) => new Option(id, id, false, id === chosen));
    this.#claim.replaceChildren(new Option("Anyone enrolled", ""), ...options);
    if (wasEmpty) this.#judge();
    // The verdict no longer holds, and trying its touch again would count as an attempt that nobody made.
    else if (changed) this.clear();
  }

  accept([file]: File[]): void {
    this.#slot.accept(file);
  }

  clear(): void {
    this.#slot.clear();
  }

  #judge(): void {
    const verdict = this.#verdict;
    const among = this.#enrolled.length;
    if (among === 0) {
      verdict.wait("No one to verify yet", "Enrol a finger first.");
      return;
    }
    verdict.waitFor([this.#slot], "Waiting for a touch", "Add a new touch, or try a sample.");
    const template = this.#slot.analysis?.template;
    if (!template) return;

    const id = this.#claim.value;
    const best = withVault(async (vault) =>
      id ? { ...(await vault.verify(id, template)), id } : (await vault.identify(template, { top: 1 }))[0],
    );
    verdict.follow(
      best,
      (found) => {
        if (!found) {
          verdict.fail("No verdict", "The vault is empty now.");
          return;
        }
        const refusal = id ? `No match for ${id}` : "No one enrolled matches";
        const headline = found.match ? `This is ${found.id}` : refusal;
        verdict.decide(found, { headline, among: id ? 1 : among });
      },
      (error) => this.#explain(error),
    );
  }

  #explain(error: unknown): void {
    const wait = error instanceof RidgeprintError ? error.retryAfterMs : undefined;
    if (wait === undefined) {
      this.#verdict.fail("No verdict", messageOf(error));
      return;
    }
    const seconds = count(Math.ceil(wait / 1000), "second");
    this.#verdict.fail(
      "Too many failed attempts",
      `The vault slows down guessing. Touch again in ${seconds}.`,
    );
  }
}
