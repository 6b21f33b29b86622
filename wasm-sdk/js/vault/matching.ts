// `verify` and `identify`, from the print to the verdict that may be shown.

import type { CompareOptions } from "../options.js";
import type { Probe } from "../probe.js";
import { modelsOf } from "./entry.js";
import type { Parts } from "./parts.js";
import { read, type Readings, requireVerdict } from "./readings.js";
import { damagedEntry, unknownId } from "./refusals.js";
import { type Decrypted, Search, type Verdict } from "./search.js";

export async function entryOf({ store }: Parts, id: string): Promise<Decrypted> {
  const slot = await store.slotOf(id);
  const [entry] = await store.entries([slot]);
  if (!entry) throw (await store.has(slot)) ? damagedEntry(id) : unknownId(id);
  return { ...entry, slot };
}

export async function verify(
  parts: Parts,
  id: string,
  probe: Probe,
  options: CompareOptions,
): Promise<Verdict> {
  const entry = await entryOf(parts, id);
  const readings = await read(parts, probe, modelsOf(entry.fingers));
  const { templates, damage } = readings;
  requireVerdict(readings, () => entry.fingers.map((finger) => modelsOf([finger])));
  if (damage[0] && templates.size === 0) throw damage[0];
  for (const error of damage) parts.onDamage(error);

  await parts.platen.admit(templates, options.signal);
  const search = new Search(parts, options);
  const verdict = await search.only(entry, templates);
  if (!verdict) throw search.untried ?? damagedEntry(id);
  await refuseResidue(parts, templates, [verdict], options);
  await parts.throttle?.verify(verdict);
  if (search.untried && !verdict.match) throw search.untried;
  return verdict;
}

export async function identify(
  parts: Parts,
  probe: Probe,
  top: number,
  options: CompareOptions,
): Promise<Verdict[]> {
  const { cache, models, platen, throttle } = parts;
  await cache.refresh(options.signal);
  // A blank image is refused even when there is nobody to compare it with.
  if (cache.size === 0) requireImageOfFinger(await read(parts, probe, [models.own]));
  const readings = await read(parts, probe, cache.groups.keys());
  requireVerdict(readings, () =>
    cache
      .members()
      .flatMap(({ fingers }) => fingers.map((each) => each.impressions.map(({ model }) => model))),
  );
  for (const error of readings.damage) parts.onDamage(error);

  await platen.admit(readings.templates, options.signal);
  const search = new Search(parts, options);
  const verdicts = await search.top(top, readings.templates);
  await refuseResidue(parts, readings.templates, verdicts, options);
  const shown = (await throttle?.identify(verdicts, cache.size, options.threshold)) ?? verdicts;
  if (search.untried && !shown[0]?.match) throw search.untried;
  return shown;
}

function requireImageOfFinger({ refusals: [refusal] }: Readings): void {
  if (refusal && refusal.code !== "model-mismatch") throw refusal;
}

/** The reader may not have been touched since the finger was enrolled, in this tab or another. */
async function refuseResidue(
  { platen }: Parts,
  templates: Map<string, Uint8Array>,
  verdicts: Verdict[],
  { signal }: CompareOptions,
): Promise<void> {
  const enrolled = verdicts.flatMap(({ match, finger }) => (match ? finger.templates : []));
  await platen.refuseResidue(templates, enrolled, signal);
}
