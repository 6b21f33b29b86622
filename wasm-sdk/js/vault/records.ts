// Entries, summaries and models to and from the rows that store them. A row that is read may hold anything.

import type { Octets } from "../bytes.js";
import type { Schema } from "./database.js";
import { type Entry, modelsOf, packEntry, unpackEntry } from "./entry.js";
import { type Keys, seal, unseal } from "./keys.js";
import { packSummary, summarise, type Summary, unpackSummary } from "./summary.js";

type Row<Store extends "entries" | "summaries"> = Schema[Store]["value"];

/** An entry, ready to be written. */
export interface Sealed {
  id: string;
  entry: Row<"entries">;
  summary: Row<"summaries">;
}

export async function sealEntry(keys: Keys, slot: string, entry: Entry): Promise<Sealed> {
  const [id, model] = [entry.id, modelsOf(entry.fingers).join(" ")];
  return {
    id,
    entry: { model, sealed: await seal(keys, `entry ${slot} ${model}`, packEntry(entry)) },
    summary: { slot, sealed: await seal(keys, `summary ${slot}`, packSummary(summarise(entry))) },
  };
}

export async function unsealEntry(
  keys: Keys,
  slot: string,
  row: Row<"entries"> | undefined,
): Promise<Entry | undefined> {
  const plain = row && (await unseal(keys, `entry ${slot} ${row.model}`, row.sealed));
  return plain ? unpackEntry(plain) : undefined;
}

export async function unsealSummary(
  keys: Keys,
  row: Row<"summaries"> | undefined,
): Promise<Summary | undefined> {
  const plain = row && (await unseal(keys, `summary ${row.slot}`, row.sealed));
  return plain ? unpackSummary(plain) : undefined;
}

/** A model is no secret, but its calibration decides what matches, so it must not be altered. */
export function sealModel(keys: Keys, model: string, file: Octets): Promise<Octets> {
  return seal(keys, `model ${model}`, file);
}

export function unsealModel(keys: Keys, model: string, row: Octets | undefined): Promise<Octets | undefined> {
  return unseal(keys, `model ${model}`, row);
}
