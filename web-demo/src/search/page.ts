import type { Candidate } from "ridgeprint";
import { confirmed } from "../confirmation.js";
import { make, part } from "../dom.js";
import { type Page, pageElement } from "../navigation.js";
import { ResolutionField } from "../print/resolution.js";
import { offerSamples } from "../print/samples.js";
import { Slot } from "../print/slot.js";
import { Verdict } from "../print/verdict.js";
import { aimPastes, offerZone } from "../print/zone.js";
import { duration } from "../words.js";
import { Additions } from "./additions.js";
import { DemoGallery } from "./demo-gallery.js";

const TOP = 4;

/** The gallery shows its own failures. */
const shownAlready = (): void => undefined;

export class SearchPage implements Page {
  readonly #element = pageElement("search");
  readonly #galleryCard = part(this.#element, ".gallery");
  readonly #candidates = part(this.#element, ".candidates");
  readonly #gallery = new DemoGallery(this.#galleryCard, () => this.#search());
  readonly #additions = new Additions(this.#galleryCard, this.#gallery, () => this.#search());
  readonly #resolution = new ResolutionField(this.#galleryCard);
  readonly #slot = new Slot("Print to search for", () => this.#search({ reveal: true }));
  readonly #verdict = new Verdict();

  constructor() {
    part(this.#element, ".probe").append(this.#slot.element);
    this.#candidates.before(this.#verdict.element);
    offerSamples(this.#element, (files) => this.#slot.accept(files));
    offerZone(this.#galleryCard, (files) => this.#add(files));
    part(this.#galleryCard, ".remove-own button").onclick = () => void this.#removeOwn();
    aimPastes(this.#element, this.#slot.element);
    this.#search();
  }

  enter(): void {
    this.#gallery.open().catch(shownAlready);
  }

  forget(): void {
    this.#slot.clear();
    this.#additions.forget();
    this.#gallery.forget();
  }

  #add(files: File[]): void {
    this.#additions.add(files, (file) => this.#resolution.of(file));
    this.#resolution.show({});
  }

  async #removeOwn(): Promise<void> {
    if (!(await confirmed("Remove all your prints?", "The synthetic fingers stay.", "Yes, remove"))) return;
    part(this.#galleryCard, "h2").focus();
    this.#additions.forget();
    this.#gallery.forget();
    this.#search();
  }

  /** A change to the gallery brings the verdict up to date, but does not scroll away from the gallery. */
  #search({ reveal = false } = {}): void {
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
      if (reveal) this.#verdict.reveal();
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
