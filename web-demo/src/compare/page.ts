import { find, part } from "../dom.js";
import { ready } from "../engine.js";
import { type Page, pageElement } from "../navigation.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { aimPastes } from "../print/zone.js";
import { count } from "../words.js";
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

  /** One file goes where it was aimed, and two fill both sides. Samples come and go as a pair. */
  #take(files: File[], aimedAt: Slot): void {
    for (const slot of [this.#first, this.#second]) if (slot.holdsSample) slot.clear();
    if (files.length === 1) aimedAt.accept(files);
    else {
      this.#first.accept(files.slice(0, 1));
      this.#second.accept(files.slice(1));
    }
  }

  #judge(): void {
    const slots = [this.#first, this.#second];
    const hasRoom = ({ state, holdsSample }: Slot): boolean =>
      holdsSample || state === "empty" || state === "failed";
    aimPastes(this.#element, (slots.find(hasRoom) ?? this.#second).element);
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
        match ? { headline: "Same finger", detail } : { headline: "No match" },
      );
      // Any two prints have some patches alike by chance, and joining those would look like evidence.
      if (match) this.#links.show(regions);
      this.#legend.hidden = false;
      part(this.#legend, "label").hidden = !match;
      this.#verdict.reveal();
    });
  }
}
