// Sends this device's changes. Each step resolves to false if another device's commit came first.

import { EMBEDDING_LENGTH } from "../../template.js";
import { packEntry } from "../entry.js";
import type { Member } from "../entry-cache.js";
import { damagedEntry, damagedModel } from "../refusals.js";
import { type FingerSummary, summariseFinger } from "../summary.js";
import { isNewer, versionOf } from "./collection.js";
import { type Exchange, peopleHere, unsentTombstones } from "./exchange.js";

/** About 1 MB, which is all that a cut costs, and which a slow line sends within the server's minute. */
const TEMPLATES_PER_COMMIT = 250;
/** Each may erase ten records, and the server takes a thousand at once. */
const TOMBSTONES_PER_COMMIT = 50;
/** What the server takes in one request, with room to spare. */
const MAX_MODEL_BYTES = 30 << 20;

export async function sendRemovals(exchange: Exchange): Promise<boolean> {
  const unsent = await exchange.inTurn("shared", (parts) => unsentTombstones(parts, exchange));
  for (let at = 0; at < unsent.length; at += TOMBSTONES_PER_COMMIT) {
    const tombstones = unsent.slice(at, at + TOMBSTONES_PER_COMMIT);
    if (!(await exchange.log.append(exchange, { tombstones }))) return false;
    for (const { person } of tombstones) exchange.sent.add(person);
  }
  return true;
}

export async function sendFingers(exchange: Exchange): Promise<boolean> {
  const [people, own] = await exchange.inTurn(
    "shared",
    async (parts) => [await peopleHere(parts, exchange), parts.models.own] as const,
  );
  const unsent = [...people].flatMap(([person, member]) => {
    const fingers = member.fingers.filter((finger) => isUnsent(exchange, person, finger));
    return fingers.length > 0 ? { person, member, fingers } : [];
  });
  // The engine's model goes with the first sync, so that no later change has to carry it.
  const needed = unsent.flatMap(({ fingers }) =>
    fingers.flatMap((each) => each.impressions.map(({ model }) => model)),
  );
  for (const model of new Set([own, ...needed])) if (!(await sendModel(exchange, model))) return false;
  for (const batch of batches(unsent)) if (!(await sendBatch(exchange, batch))) return false;
  return true;
}

function isUnsent({ log }: Exchange, person: string, finger: FingerSummary): boolean {
  return isNewer(versionOf(finger), log.collection.finger(person, finger.name)?.version);
}

async function sendModel(exchange: Exchange, model: string): Promise<boolean> {
  if (exchange.log.collection.models.has(model)) return true;
  const file = await exchange.inTurn("shared", async ({ models, onDamage }) => {
    const file = await models.file(model);
    if (!file) onDamage(damagedModel(model));
    return file;
  });
  return !file || file.length > MAX_MODEL_BYTES || exchange.log.append(exchange, { model }, [file]);
}

interface Unsent {
  person: string;
  member: Member;
  fingers: FingerSummary[];
}

function* batches(unsent: Unsent[]): Generator<Unsent[]> {
  let [batch, templates]: [Unsent[], number] = [[], 0];
  for (const next of unsent) {
    batch.push(next);
    for (const { embeddings } of next.fingers.flatMap(({ impressions }) => impressions))
      templates += embeddings.length / EMBEDDING_LENGTH;
    if (templates < TEMPLATES_PER_COMMIT) continue;
    yield batch;
    [batch, templates] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

async function sendBatch(exchange: Exchange, batch: Unsent[]): Promise<boolean> {
  const changes = await exchange.inTurn("shared", async ({ store, onDamage }) => {
    const entries = await store.entries(batch.map(({ member }) => member.slot));
    const found = batch.map(async ({ person, member: { id, slot } }, index) => {
      const entry = entries[index];
      if (!entry && (await store.has(slot))) onDamage(damagedEntry(id));
      return (entry?.fingers ?? []).flatMap((finger) => {
        const summary = summariseFinger(finger);
        if (!isUnsent(exchange, person, summary)) return [];
        const change = { person, name: finger.name, version: versionOf(summary) };
        return { change, record: packEntry({ id, fingers: [finger] }) };
      });
    });
    return (await Promise.all(found)).flat();
  });
  if (changes.length === 0) return true;
  const fingers = changes.map(({ change }) => change);
  const records = changes.map(({ record }) => record);
  if (!(await exchange.log.append(exchange, { fingers }, records))) return false;
  for (const { person } of fingers) exchange.sent.add(person);
  return true;
}
