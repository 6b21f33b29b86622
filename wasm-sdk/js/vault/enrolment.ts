// From the touches of `enroll` to the templates to store. The rules for accepting them are in Rust.

import type { Connection } from "../connection.js";
import { about, misuse, RidgeprintError } from "../errors.js";
import type { Probe } from "../probe.js";

/** Checked here too, so that a longer list is refused before any of it is extracted. */
const MAX_TOUCHES = 10;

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
      templates.push(await probe.template(model));
    } catch (error) {
      const blameless = error instanceof RidgeprintError && ["aborted", "disposed"].includes(error.code);
      throw blameless ? error : about(`touch ${String(touch + 1)}`, error, touch);
    }
  }
  try {
    return await connection.call("enrol", [model, templates], signal);
  } catch (error) {
    if (!(error instanceof RidgeprintError && error.code === "poor-quality")) throw error;
    const { code, message, touch = 0 } = error;
    const advice = (await probes[touch]?.stages(model))?.advice?.message ?? "Capture it again.";
    throw new RidgeprintError(code, `${message}. ${advice}`, { touch });
  }
}
