// An entry as the bytes that are encrypted, in the database and in an export.

import { concat, type Octets, utf8 } from "../bytes.js";
import { EMBEDDING_LENGTH, embeddingBytes, fingersOf, qualityOf, splitTemplates } from "../template.js";

interface Heading {
  id: string;
  model: string;
  /** Milliseconds since 1970. */
  enrolledAt: number;
}

export interface Entry extends Heading {
  templates: Uint8Array[];
}

/** What `list` and the first step of `identify` need: an eighth of an entry. */
export interface Summary extends Heading {
  quality: number;
  /** Absent in older records, where each touch has one embedding. */
  touches?: number;
  /** Of every finger of every touch, end to end. */
  embeddings: Uint8Array;
}

/** So that a record's length says little about its id's. */
const HEADING_STEP = 256;

/** A 32-bit length, that much JSON, and the body. */
export function pack(heading: object, body: readonly Uint8Array[] = []): Octets {
  const json = utf8(JSON.stringify(heading));
  const length = HEADING_STEP * Math.ceil(json.length / HEADING_STEP);
  const start = new Uint8Array(4 + length).fill(0x20);
  new DataView(start.buffer).setUint32(0, length, true);
  start.set(json, 4);
  return concat([start, ...body]);
}

export function unpack(bytes: Octets): [heading: unknown, body: Octets] {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(4, end))), bytes.slice(end)];
}

export function packEntry({ id, model, enrolledAt, templates }: Entry): Octets {
  return pack({ id, model, enrolledAt }, templates);
}

export function unpackEntry(bytes: Octets): Entry {
  const [heading, body] = unpack(bytes);
  return { ...(heading as Heading), templates: splitTemplates(body) };
}

export function summarise({ id, model, enrolledAt, templates }: Entry): Summary {
  const quality = Math.max(...templates.map(qualityOf));
  const embeddings = concat(templates.flatMap(fingersOf).map(embeddingBytes));
  return { id, model, enrolledAt, quality, touches: templates.length, embeddings };
}

export function touchesOf(summary: Summary): number {
  return summary.touches ?? summary.embeddings.length / EMBEDDING_LENGTH;
}

export function packSummary({ embeddings, ...heading }: Summary): Octets {
  return pack(heading, [embeddings]);
}

export function unpackSummary(bytes: Octets): Summary {
  const [heading, embeddings] = unpack(bytes);
  return { ...(heading as Omit<Summary, "embeddings">), embeddings };
}
