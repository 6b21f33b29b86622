import { RidgeprintError, type VaultEntry } from "ridgeprint";
import { find } from "../dom.js";
import { messageOf } from "../failures.js";
import { offerSamples } from "../print/samples.js";
import { type Capture, Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { withVault } from "./vault.js";

/** Checks a touch against one enrolled name, or against them all. Each touch is tried once. */
export class Verification {
  readonly #claim: HTMLSelectElement;
  readonly #slot = new Slot("Touch to verify", () => this.#judge());
  readonly #verdict = new Verdict();
  /** Who was enrolled, and when, as the vault last told it. */
  #entries: VaultEntry[] | undefined;

  constructor(card: HTMLElement) {
    this.#claim = find(card, "select", HTMLSelectElement);
    // Trying the last touch against another name would count as a failure that nobody made.
    this.#claim.onchange = () => this.clear();
    card.append(this.#slot.element, this.#verdict.element);
    offerSamples(card, (files) => this.#slot.accept(files));
    this.#judge();
  }

  /** Where it takes prints. */
  get element(): HTMLElement {
    return this.#slot.element;
  }

  follow(entries: VaultEntry[], justEnrolled: string | undefined): void {
    const known = this.#entries;
    if (known && enrolments(entries) === enrolments(known)) return;
    this.#entries = entries;
    const chosen = justEnrolled ?? this.#claim.value;
    const options = entries.map(({ id }) => new Option(id, id, false, id === chosen));
    this.#claim.replaceChildren(new Option("Anyone enrolled", ""), ...options);
    // A verdict about the former entries no longer holds.
    if (known) this.clear();
    else this.#judge();
  }

  clear(): void {
    this.#slot.clear();
  }

  #judge(): void {
    const among = this.#entries?.length ?? 0;
    if (among === 0) {
      this.#verdict.wait("No one to verify yet", "Enrol a finger first.");
      return;
    }
    this.#verdict.waitFor([this.#slot], "Waiting for a touch", "Add a new touch, or try a sample.");
    const { capture, state } = this.#slot;
    if (capture && state === "ready") this.#attempt(capture, among);
  }

  /** The vault is given the image, which it can also read with the model of an older entry. */
  #attempt({ file, options }: Capture, among: number): void {
    const [verdict, id] = [this.#verdict, this.#claim.value];
    const best = withVault(async (vault) =>
      id
        ? { ...(await vault.verify(id, file, options)), id }
        : (await vault.identify(file, { ...options, top: 1 }))[0],
    );
    verdict.follow(
      best,
      (found) => {
        const refusal = id ? `No match for ${id}` : "No one enrolled matches";
        const headline = found?.match ? `This is ${found.id}` : refusal;
        if (found) verdict.decide(found, { headline, among: id ? 1 : among });
        else verdict.fail("No verdict", "The vault is empty now.");
        verdict.reveal();
      },
      (error) => {
        this.#explain(error);
        verdict.reveal();
      },
    );
  }

  #explain(error: unknown): void {
    const wait = error instanceof RidgeprintError ? error.retryAfterMs : undefined;
    if (wait === undefined) this.#verdict.fail("No verdict", messageOf(error));
    else {
      const explanation = "The vault slows down guessing. Touch again in ";
      this.#verdict.countDown("Too many failed attempts", explanation, wait, () => this.clear());
    }
  }
}

/** A match may renew an entry's touches, and that is no reason to withdraw its verdict. */
function enrolments(entries: VaultEntry[]): string {
  return JSON.stringify(entries.map(({ id, enrolledAt }) => [id, enrolledAt]));
}
