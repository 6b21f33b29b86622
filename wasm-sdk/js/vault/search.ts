// Scores a print against people, with each model that their templates are of.

import { concat } from "../bytes.js";
import { RidgeprintError } from "../errors.js";
import type { CompareOptions } from "../options.js";
import type { Candidate } from "../types.js";
import type { Entry, Finger } from "./entry.js";
import type { Member } from "./entry-cache.js";
import type { Parts } from "./parts.js";
import { damagedEntry } from "./refusals.js";

/** One print's, by model. */
type Templates = Map<string, Uint8Array>;

export type Decrypted = Entry & { slot: string };

export interface Verdict extends Candidate {
  slot: string;
  /** The one that is most like the print. */
  finger: Finger;
  /** Whether the match is sure enough to change what is stored. */
  confident: boolean;
}

/** The searches of one call, which decrypt no entry twice. */
export class Search {
  /** Why some finger could not be compared, if one could not. */
  untried: RidgeprintError | undefined;
  readonly #parts: Parts;
  readonly #options: CompareOptions;
  /** By slot. Nothing stands for one that is damaged. */
  readonly #decrypted = new Map<string, Decrypted | undefined>();

  constructor(parts: Parts, options: CompareOptions) {
    this.#parts = parts;
    this.#options = options;
  }

  async only(entry: Decrypted, templates: Templates): Promise<Verdict | undefined> {
    const verdicts: Verdict[] = [];
    for (const [model, template] of templates)
      verdicts.push(...(await this.#rank(model, template, [entry], 1, 1)));
    return best(verdicts, 1)[0];
  }

  /** Of everybody in the cache. It tries a longer shortlist before it reports no match. */
  async top(top: number, templates: Templates): Promise<Verdict[]> {
    const { cache } = this.#parts;
    const verdicts: Verdict[] = [];
    const ranked = new Map<string, Set<Member>>();
    for (const widened of [false, true]) {
      if (verdicts.some(({ match }) => match)) break;
      for (const [model, template] of templates) {
        const nearest = await cache.groups
          .get(model)
          ?.shortlist(template, top, widened, this.#options.signal);
        const entries = await this.#entries(
          (nearest ?? []).filter((member) => !ranked.get(model)?.has(member)),
        );
        ranked.set(model, new Set(nearest));
        verdicts.push(...(await this.#rank(model, template, entries, cache.size, top)));
      }
    }
    return best(verdicts, top);
  }

  async #entries(members: Member[]): Promise<Decrypted[]> {
    const unread = members.filter(({ slot }) => !this.#decrypted.has(slot));
    const entries = await this.#parts.store.entries(unread.map(({ slot }) => slot));
    for (const [index, { id, slot }] of unread.entries()) {
      const entry = entries[index];
      this.#decrypted.set(slot, entry && { ...entry, slot });
      if (!entry) this.#parts.onDamage(damagedEntry(id));
    }
    return members.flatMap(({ slot }) => this.#decrypted.get(slot) ?? []);
  }

  async #rank(
    model: string,
    probe: Uint8Array,
    entries: Decrypted[],
    among: number,
    top: number,
  ): Promise<Verdict[]> {
    if (entries.length === 0) return [];
    const [{ connection, onDamage }, { threshold, signal }] = [this.#parts, this.#options];
    const people = entries.map(({ id, fingers }) => ({
      id,
      fingers: fingers.map((each) => concat(each.templates)),
    }));
    const found = await connection.call("searchVault", [model, probe, people, among, top, threshold], signal);
    for (const { id } of found.damage) onDamage(damagedEntry(id));
    if (found.untried) this.untried = new RidgeprintError("no-minutiae", found.untried);
    const byId = new Map(entries.map((entry) => [entry.id, entry]));
    return found.hits.map((hit) => {
      const { slot, fingers } = byId.get(hit.id) as Decrypted;
      return { ...hit, slot, finger: fingers[hit.finger] as Finger };
    });
  }
}

/** Each person once. Scores are false match rates, so those of different models can be put in one order. */
function best(verdicts: Verdict[], top: number): Verdict[] {
  const seen = new Set<string>();
  const ranked = verdicts.sort((a, b) => b.score - a.score || b.cosine - a.cosine);
  return ranked.filter(({ slot }) => !seen.has(slot) && seen.add(slot)).slice(0, top);
}
