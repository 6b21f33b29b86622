import type { Candidate } from "ridgeprint";
import { make, part } from "../dom.js";
import { type Page, pageElement } from "../navigation.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { offerZone, statedResolution } from "../print/zone.js";
import { duration } from "../words.js";
import { DemoGallery } from "./demo-gallery.js";

const TOP = 4;

/** The gallery shows its own failures. */
const shownAlready = (): void => undefined;

export class SearchPage implements Page {
  readonly #element = pageElement("search");
  readonly #galleryCard = part(this.#element, ".gallery");
  readonly #candidates = part(this.#element, ".candidates");
  readonly #gallery = new DemoGallery(this.#galleryCard);
  readonly #slot = new Slot("Print to search for", () => this.#search());
  readonly #verdict = new Verdict();

  constructor() {
    part(this.#element, ".probe").append(this.#slot.element);
    this.#candidates.before(this.#verdict.element);
    offerSamples(this.#element, ([file]) => this.#slot.accept(file));
    offerZone(this.#galleryCard, (files) => this.#add(files));
    this.#search();
  }

  enter(): void {
    this.#gallery.open().catch(shownAlready);
  }

  /** Files dropped on the gallery join it. Elsewhere, the first is searched for. */
  accept(files: File[], target: Node | null): void {
    if (this.#galleryCard.contains(target)) this.#add(files);
    else this.#slot.accept(files[0]);
  }

  forget(): void {
    this.#slot.clear();
    this.#gallery.forget();
  }

  #add(files: File[]): void {
    // They come from the reader that the probes do.
    this.#gallery.add(files, (file) => statedResolution(this.#slot.element, file)).catch(shownAlready);
    this.#search();
  }

  #search(): void {
    this.#verdict.waitFor([this.#slot], "Waiting for a print", "Add one to search for, or try a sample.");
    this.#list([]);
    const probe = this.#slot.analysis?.template;
    if (!probe) return;
    this.#verdict.follow(this.#gallery.search(probe, TOP), ({ found, among, milliseconds }) => {
      const [best] = found;
      if (!best) return;
      const headline = best.match ? `Found: ${best.id}` : "No match in the gallery";
      const detail = `${String(among)} prints searched in ${duration(milliseconds)}`;
      this.#verdict.decide(best, { headline, among, detail });
      this.#list(found);
    });
  }

  #list(found: Candidate[]): void {
    const rows = found.map(({ id, score, match }) => {
      const figures = make("small", {}, `${match ? "Match" : "Score"} ${score.toFixed(1)}`);
      const caption = make("span", {}, make("strong", {}, id), figures);
      return make("li", { className: match ? "matched" : "" }, this.#gallery.picture(id), caption);
    });
    this.#candidates.replaceChildren(...rows);
    this.#candidates.hidden = found.length === 0;
    this.#gallery.highlight(found.filter(({ match }) => match).map(({ id }) => id));
  }
}
