// From the touches of `enroll` to a stored finger. The rules for accepting them are in Rust.

import { about, misuse, RidgeprintError } from "../errors.js";
import type { Probe } from "../probe.js";
import type { FingerPrints } from "../protocol.js";
import { DEFAULT_FINGER, type Entry, type Finger, named, timeAfter, withFingers } from "./entry.js";
import { Search } from "./search.js";
import type { Parts } from "./parts.js";
import { alreadyEnrolled, damagedEntry, isInterruption } from "./refusals.js";
import { tombstonesFor } from "./removal.js";
import type { EnrollOptions } from "./types.js";

/** Checked here too, so that a longer list is refused before any of it is extracted. */
const MAX_TOUCHES = 10;

export function checkedTouches<T>(touches: readonly T[]): readonly T[] {
  const given: unknown = touches;
  if (Array.isArray(given) && given.length >= 1 && given.length <= MAX_TOUCHES) return touches;
  throw misuse(`give the touches as an array of 1 to ${String(MAX_TOUCHES)} prints`);
}

export async function enrol(
  parts: Parts,
  id: string,
  probes: Probe[],
  options: EnrollOptions,
): Promise<Entry> {
  const { connection, store, models } = parts;
  const { allowDuplicate, signal } = options;
  const accepted = await acceptedFingers(parts, probes, options);
  // Unless the caller, a card or a record names the fingers, the call is about the whole person.
  const isWhole =
    options.finger === undefined && accepted[0]?.name === DEFAULT_FINGER && accepted.length === 1;
  const old = await oldFingers(parts, id, isWhole ? undefined : accepted.map(({ name }) => name), options);
  const added = accepted.map(({ name, templates }) => {
    return { name, enrolledAt: Date.now(), changedAt: timeAfter(named(old, name)), renewals: 0, templates };
  });
  const fingers = withFingers(isWhole ? [] : old, added);
  await connection.call("checkFingers", [fingers.map(({ name }) => name)], signal);
  if (!allowDuplicate) await refuseDuplicate(parts, id, added, probes, signal);

  const [entry, tombstones] = [await store.seal({ id, fingers }), await tombstonesFor(id, old, fingers)];
  await store.commit({ put: [entry], tombstones, models: await models.forNewEntry() }, signal);
  return { id, fingers };
}

/** Those that the person has now, if the call may enrol the fingers of these `names`, or else the whole person. */
async function oldFingers(
  { store }: Parts,
  id: string,
  names: string[] | undefined,
  { replace }: EnrollOptions,
): Promise<Finger[]> {
  const slot = await store.slotOf(id);
  if (!(await store.has(slot))) return [];
  const [entry] = await store.entries([slot]);
  if (replace) return entry?.fingers ?? [];
  if (!names) throw alreadyEnrolled(id);
  if (!entry) throw damagedEntry(id);
  const taken = names.find((name) => named(entry.fingers, name));
  if (taken !== undefined) throw alreadyEnrolled(id, taken);
  return entry.fingers;
}

/** One finger whose touches are good enough, without repeats, or else all those of a card. */
async function acceptedFingers(
  { connection, platen, models: { own } }: Parts,
  probes: Probe[],
  { finger, signal }: EnrollOptions,
): Promise<Pick<Finger, "name" | "templates">[]> {
  const prints: FingerPrints[][] = [];
  for (const [touch, probe] of probes.entries()) {
    try {
      const print = await probe.fingers(own);
      for (const template of templatesIn(print)) await platen.admit(new Map([[own, template]]), signal);
      prints.push(print);
    } catch (error) {
      throw isInterruption(error) ? error : about(`touch ${String(touch + 1)}`, error, touch);
    }
  }
  try {
    const accepted = await connection.call("enrol", [own, prints, finger], signal);
    return accepted.map(({ finger: name = DEFAULT_FINGER, templates }) => ({ name, templates }));
  } catch (error) {
    if (!(error instanceof RidgeprintError && error.code === "poor-quality")) throw error;
    const { code, message, touch = 0 } = error;
    // A record has no picture to advise on.
    const stages = await probes[touch]?.stages(own).catch(() => undefined);
    throw new RidgeprintError(code, `${message}. ${stages?.advice?.message ?? "Capture it again."}`, {
      touch,
    });
  }
}

function templatesIn(fingers: { templates: Uint8Array[] }[]): Uint8Array[] {
  return fingers.flatMap(({ templates }) => templates);
}

/** Fails if the vault would identify any of the touches as somebody else. */
async function refuseDuplicate(
  parts: Parts,
  id: string,
  added: Finger[],
  probes: Probe[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const { cache, models } = parts;
  await cache.refresh(signal);
  const search = new Search(parts, { signal });
  for (const model of cache.groups.keys()) {
    for (const template of model === models.own
      ? templatesIn(added)
      : await readAgain(parts, probes, model)) {
      const verdicts = await search.top(2, new Map([[model, template]]));
      const other = verdicts.find((verdict) => verdict.match && verdict.id !== id);
      if (!other) continue;
      throw new RidgeprintError(
        "duplicate-finger",
        `this finger is already enrolled as ${JSON.stringify(other.id)}; remove it there, or pass { allowDuplicate: true }`,
        { id: other.id },
      );
    }
  }
}

/** What another model makes of the prints. It can make nothing of a template, which is no reason to refuse one. */
async function readAgain({ models }: Parts, probes: Probe[], model: string): Promise<Uint8Array[]> {
  const templates: Uint8Array[] = [];
  for (const probe of probes) {
    try {
      if (await models.load(model)) templates.push(...templatesIn(await probe.fingers(model)));
    } catch (error) {
      if (isInterruption(error)) throw error;
    }
  }
  return templates;
}
