// Scores a print against entries, each with the model that enrolled it.

import { RidgeprintError } from "../errors.js";
import type { CompareOptions } from "../options.js";
import type { Probe } from "../probe.js";
import type { Candidate } from "../types.js";
import type { Entry } from "./entry.js";
import { damagedModel } from "./models.js";
import type { Parts } from "./parts.js";

export interface Verdict extends Candidate {
  slot: string;
}

export async function verify(
  parts: Parts,
  id: string,
  probe: Probe,
  options: CompareOptions,
): Promise<Verdict> {
  const { store, models } = parts;
  const slot = await store.slotOf(id);
  const [entry] = await store.entries([slot]);
  if (!entry) throw (await store.has(slot)) ? damagedEntry(id) : unknownId(id);
  if (!(await models.load(entry.model))) throw damagedModel(entry.model);
  const template = await probe.template(entry.model);
  await parts.platen.admit(entry.model, template, options.signal);
  const [verdict] = await search(parts, entry.model, template, [{ ...entry, slot }], {
    ...options,
    among: 1,
    top: 1,
  });
  if (!verdict) throw damagedEntry(id);
  return verdict;
}

export async function identify(
  parts: Parts,
  probe: Probe,
  top: number,
  options: CompareOptions,
): Promise<Verdict[]> {
  const { store, cache, models, platen, onDamage } = parts;
  await cache.refresh(options.signal);
  // A blank image is refused even when there is nobody to compare it with.
  if (cache.size === 0) await probe.stages(models.own);
  const templates = new Map<string, Uint8Array>();
  for (const model of cache.groups.keys()) {
    if (await models.load(model)) templates.set(model, await probe.template(model));
    else onDamage(damagedModel(model));
  }
  for (const [model, template] of templates) await platen.admit(model, template, options.signal);

  const verdicts: Verdict[] = [];
  const ranked = new Set<string>();
  for (const widened of [false, true]) {
    if (verdicts.some(({ match }) => match)) break;
    for (const [model, template] of templates) {
      const nearest = await cache.groups.get(model)?.shortlist(template, top, widened, options.signal);
      const members = (nearest ?? []).filter(({ slot }) => !ranked.has(slot));
      const entries = await store.entries(members.map(({ slot }) => slot));
      const intact = members.flatMap(({ id, slot }, index) => {
        const entry = entries[index];
        ranked.add(slot);
        if (entry?.model === model) return { ...entry, slot };
        onDamage(damagedEntry(id));
        return [];
      });
      const among = cache.size;
      verdicts.push(...(await search(parts, model, template, intact, { ...options, among, top })));
    }
  }
  // Scores are false match rates, so those of different models can be put in one order.
  return verdicts.sort((a, b) => b.score - a.score).slice(0, top);
}

async function search(
  { connection, platen, onDamage }: Parts,
  model: string,
  probe: Uint8Array,
  entries: (Entry & { slot: string })[],
  { among, top, threshold, signal }: CompareOptions & { among: number; top: number },
): Promise<Verdict[]> {
  const { hits, damage } = await connection.call(
    "searchVault",
    [model, probe, entries, among, top, threshold],
    signal,
  );
  for (const { id } of damage) onDamage(damagedEntry(id));
  const matched = entries.filter(({ id }) => hits.some((hit) => hit.match && hit.id === id));
  await platen.refuseResidue(
    model,
    probe,
    matched.flatMap(({ templates }) => templates),
    signal,
  );
  const slots = new Map(entries.map(({ id, slot }) => [id, slot]));
  return hits.map((hit) => ({ ...hit, slot: slots.get(hit.id) as string }));
}

export function damagedEntry(id?: string): RidgeprintError {
  const message =
    id === undefined
      ? "a record in the vault is damaged, and was passed over; call removeDamaged, and enrol whoever is missing"
      : `the record of ${JSON.stringify(id)} is damaged; enrol it again with { replace: true }, or remove it`;
  return new RidgeprintError("damaged-record", message);
}

function unknownId(id: string): RidgeprintError {
  return new RidgeprintError(
    "unknown-id",
    `${JSON.stringify(id)} is not enrolled in this vault; enrol it first`,
  );
}
