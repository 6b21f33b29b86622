// Whether some touches are fit to enrol.

import type { Connection } from "../connection.js";
import { about, misuse, RidgeprintError } from "../errors.js";
import type { Probe } from "../probe.js";
import { qualityOf } from "../template.js";

export const MAX_TOUCHES = 10;
/** Real readers often give 10 to 30, and such prints still match. */
const MIN_QUALITY = 10;
/** One impostor in 100. At the usual 40, a tenth of honest pairs would be turned away. */
const LINKING_SCORE = 20;

export function checkedTouches<T>(touches: readonly T[]): readonly T[] {
  const given: unknown = touches;
  if (Array.isArray(given) && given.length >= 1 && given.length <= MAX_TOUCHES) return touches;
  throw misuse(`give the touches as an array of 1 to ${String(MAX_TOUCHES)} prints`);
}

/** The templates of touches that are good enough and of one finger, without repeats. */
export async function enrolmentTemplates(
  connection: Connection,
  model: string,
  probes: Probe[],
  signal: AbortSignal | undefined,
): Promise<Uint8Array[]> {
  const templates: Uint8Array[] = [];
  for (const [touch, probe] of probes.entries()) {
    try {
      templates.push(await goodTemplate(probe, model));
    } catch (error) {
      const blameless = error instanceof RidgeprintError && ["aborted", "disposed"].includes(error.code);
      throw blameless ? error : about(`touch ${String(touch + 1)}`, error, touch);
    }
  }
  const groups = await linkedGroups(templates, async (a, b) => {
    return (await connection.call("compare", [model, a, b, LINKING_SCORE], signal)).match;
  });
  if (groups.length > 1) throw differentFingers(groups);
  // A repeat adds nothing, and each stored touch lowers the entry's scores.
  return templates.filter(
    (template, index) => templates.findIndex((other) => same(other, template)) === index,
  );
}

async function goodTemplate(probe: Probe, model: string): Promise<Uint8Array> {
  const template = await probe.template(model);
  const quality = qualityOf(template);
  if (quality >= MIN_QUALITY) return template;
  const advice = (await probe.stages(model))?.advice?.message ?? "Capture it again.";
  throw new RidgeprintError(
    "poor-quality",
    `its quality is ${String(quality)}, and enrolling needs ${String(MIN_QUALITY)}. ${advice}`,
  );
}

/** Touches of a finger's two sides may share no skin, so it is enough that others link them. */
async function linkedGroups(
  templates: Uint8Array[],
  linked: (a: Uint8Array, b: Uint8Array) => Promise<boolean>,
): Promise<number[][]> {
  let groups: number[][] = [];
  for (const [touch, template] of templates.entries()) {
    const links = await Promise.all(templates.slice(0, touch).map((earlier) => linked(earlier, template)));
    const joined = groups.filter((group) => group.some((member) => links[member]));
    groups = [...groups.filter((group) => !joined.includes(group)), [...joined.flat(), touch]];
  }
  return groups;
}

function differentFingers(groups: number[][]): RidgeprintError {
  const [smallest = []] = groups.toReversed().sort((a, b) => a.length - b.length);
  const touch = Math.max(...smallest);
  return new RidgeprintError(
    "different-fingers",
    `touch ${String(touch + 1)} does not look like the same finger as the rest; capture it again, with one finger placed as before`,
    { touch },
  );
}

function same(a: Uint8Array, b: Uint8Array): boolean {
  return a.every((byte, index) => byte === b[index]);
}
