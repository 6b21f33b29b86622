import { find, part } from "../dom.js";
import { ready } from "../engine.js";
import { type Page, pageElement } from "../navigation.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { count } from "../words.js";
import { Links } from "./links.js";

export class ComparePage implements Page {
  readonly #element = pageElement("compare");
  readonly #first = new Slot("First print", () => this.#judge());
  readonly #second = new Slot("Second print", () => this.#judge());
  readonly #verdict = new Verdict();
  readonly #legend = part(this.#element, ".legend");
  readonly #links = new Links(find(this.#element, ".links", HTMLCanvasElement), this.#first, this.#second);

  constructor() {
    part(this.#element, ".pair").prepend(this.#first.element, this.#second.element);
    this.#legend.before(this.#verdict.element);
    offerSamples(this.#element, (files) => this.accept(files, null));
    this.#judge();
  }

  /** Two files fill both sides. One goes where it was aimed or, failing that, where there is room. */
  accept([file, other]: File[], target: Node | null): void {
    const [first, second] = [this.#first, this.#second];
    const aimedAt = other ? first : [first, second].find((slot) => slot.element.contains(target));
    (aimedAt ?? (first.state === "ready" || first.state === "busy" ? second : first)).accept(file);
    second.accept(other);
  }

  forget(): void {
    this.#first.clear();
    this.#second.clear();
  }

  #judge(): void {
    const slots = [this.#first, this.#second];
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
    });
  }
}
