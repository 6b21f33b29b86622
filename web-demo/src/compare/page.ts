import { find, part } from "../dom.js";
import { ready } from "../engine.js";
import { type Page, pageElement } from "../navigation.js";
import { nextOf, type Pair, shareOut } from "../print/pair.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { aimPastes } from "../print/zone.js";
import { count, sameness } from "../words.js";
import { Links } from "./links.js";

export class ComparePage implements Page {
  readonly #element = pageElement("compare");
  readonly #first = this.#side("First print");
  readonly #second = this.#side("Second print");
  readonly #verdict = new Verdict();
  readonly #legend = part(this.#element, ".legend");
  readonly #links = new Links(find(this.#element, ".links", HTMLCanvasElement), this.#first, this.#second);

  constructor() {
    part(this.#element, ".pair").prepend(this.#first.element, this.#second.element);
    this.#legend.before(this.#verdict.element);
    offerSamples(this.#element, (files) => this.#take(files, this.#first));
    this.#judge();
  }

  forget(): void {
    this.#first.clear();
    this.#second.clear();
  }

  #side(title: string): Slot {
    const slot: Slot = new Slot(
      title,
      () => this.#judge(),
      (files) => this.#take(files, slot),
    );
    return slot;
  }

  #take(files: File[], aimedAt: Slot): void {
    shareOut(files, [this.#first, this.#second], aimedAt);
  }

  #judge(): void {
    const slots: Pair = [this.#first, this.#second];
    aimPastes(this.#element, nextOf(slots).element);
    this.#verdict.waitFor(slots, "Waiting for two prints", "Add a print on each side, or try a sample.");
    this.#links.show([]);
    this.#legend.hidden = true;
    const [a, b] = slots.map((slot) => slot.analysis?.template);
    if (!a || !b) return;
    const answer = ready.then((engine) => Promise.all([engine.compare(a, b), engine.regions(a, b)]));
    this.#verdict.follow(answer, ([comparison, regions]) => {
      const { match } = comparison;
      const detail = count(regions.length, "patch agrees", "patches agree");
      this.#verdict.decide(
        comparison,
        match ? { headline: sameness(a, b), detail } : { headline: "No match" },
      );
      // Any two prints have some patches alike by chance, and joining those would look like evidence.
      if (match) this.#links.show(regions.filter(({ placed }) => placed));
      this.#legend.hidden = false;
      part(this.#legend, "label").hidden = !match;
      this.#verdict.reveal();
    });
  }
}
