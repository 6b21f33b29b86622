// A print as each of a vault's models sees it.

import { RidgeprintError } from "../errors.js";
import type { Probe } from "../probe.js";
import type { Parts } from "./parts.js";
import { damagedModel, isInterruption } from "./refusals.js";

export interface Readings {
  /** By model. */
  templates: Map<string, Uint8Array>;
  /** Why the other models gave none. */
  refusals: RidgeprintError[];
  /** Why some could not be tried. */
  damage: RidgeprintError[];
}

/** One model's refusal or damage must not lock out those whom another can recognise. */
export async function read({ models }: Parts, probe: Probe, wanted: Iterable<string>): Promise<Readings> {
  const readings: Readings = { templates: new Map(), refusals: [], damage: [] };
  for (const model of wanted) {
    try {
      if (await models.load(model)) readings.templates.set(model, await probe.template(model));
      else readings.damage.push(damagedModel(model));
    } catch (error) {
      if (isInterruption(error)) throw error;
      const refusal = error as RidgeprintError;
      (refusal.code === "invalid-model" ? readings.damage : readings.refusals).push(refusal);
    }
  }
  return readings;
}

/**
 * Throws unless a verdict would mean something: every model refused the print, or it is a template that some
 * finger cannot be compared with. `fingers` gives the models of each.
 */
export function requireVerdict({ templates, refusals }: Readings, fingers: () => string[][]): void {
  const [first] = refusals;
  if (first && templates.size === 0) throw first;
  const mismatch = refusals.find(({ code }) => code === "model-mismatch");
  if (mismatch && fingers().some((models) => !models.some((model) => templates.has(model)))) throw mismatch;
}
