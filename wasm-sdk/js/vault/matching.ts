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
  const verdicts = await rank(
    parts,
    entry.model,
    await probe.template(entry.model),
    [{ ...entry, slot }],
    1,
    options,
  );
  return verdicts[0] as Verdict;
}

export async function identify(
  parts: Parts,
  probe: Probe,
  top: number,
  options: CompareOptions,
): Promise<Verdict[]> {
  const { store, roster, models, onDamage } = parts;
  await roster.refresh(options.signal);
  // A blank image is refused even when there is nobody to compare it with.
  if (roster.size === 0) await probe.stages(models.own);
  const verdicts: Verdict[] = [];
  for (const [model, group] of roster.groups) {
    if (!(await models.load(model))) {
      onDamage(damagedModel(model));
      continue;
    }
    const template = await probe.template(model);
    const members = await group.shortlist(template, top, options.signal);
    const entries = await store.entries(members.map(({ slot }) => slot));
    const intact = members.flatMap(({ id, slot }, index) => {
      const entry = entries[index];
      if (entry?.model === model) return { ...entry, slot };
      onDamage(damagedEntry(id));
      return [];
    });
    verdicts.push(...(await rank(parts, model, template, intact, roster.size, options)));
  }
  // Scores are false match rates, so those of different models can be put in one order.
  return verdicts.sort((a, b) => b.score - a.score).slice(0, top);
}

async function rank(
  { connection }: Parts,
  model: string,
  probe: Uint8Array,
  entries: (Entry & { slot: string })[],
  among: number,
  { threshold, signal }: CompareOptions,
): Promise<Verdict[]> {
  const candidates = entries.map(({ templates }) => templates);
  const ranked = await connection.call("rank", [model, probe, candidates, among, threshold], signal);
  return ranked.flatMap(({ candidate, ...comparison }) => {
    const entry = entries[candidate];
    return entry ? { id: entry.id, slot: entry.slot, ...comparison } : [];
  });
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
