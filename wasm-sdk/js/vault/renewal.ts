// Moves a finger to the engine's model with the touches that verify it. The rules are in Rust.

import type { Probe } from "../probe.js";
import { isRecord, modelOf } from "../template.js";
import { named, withFingers } from "./entry.js";
import { entryOf } from "./matching.js";
import type { Parts } from "./parts.js";
import type { Verdict } from "./search.js";

export function canRenew({ match, confident, finger }: Verdict, ownModel: string): boolean {
  return (
    match &&
    confident &&
    finger.templates.some((template) => isRecord(template) || modelOf(template) !== ownModel)
  );
}

export async function renew(parts: Parts, { id, finger: matched }: Verdict, probe: Probe): Promise<void> {
  const { connection, store, models } = parts;
  const { fingers } = await entryOf(parts, id);
  const finger = named(fingers, matched.name);
  // Another call may have put another finger there since the match.
  if (finger?.changedAt !== matched.changedAt) return;
  const templates = await connection.call("renew", [
    models.own,
    finger.templates,
    await probe.template(models.own),
  ]);
  if (!templates) return;
  const renewed = { ...finger, templates, renewals: finger.renewals + 1 };
  const entry = await store.seal({ id, fingers: withFingers(fingers, [renewed]) });
  await store.commit({ put: [entry], models: await models.forNewEntry() });
}
