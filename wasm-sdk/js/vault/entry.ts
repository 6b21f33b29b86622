// A person as the bytes that are encrypted: in the database, in an export, and for sync.

import { concat, type Octets, utf8 } from "../bytes.js";
import { modelOf, splitTemplates } from "../template.js";

/** The name of a finger that was given none. */
export const DEFAULT_FINGER = "default";

/** Times are in milliseconds since 1970. */
export interface FingerHeading {
  name: string;
  enrolledAt: number;
  /** When it took the place of an earlier finger of that name, and always later than that one did. */
  changedAt: number;
  /** How often verifications have changed its templates since. */
  renewals: number;
}

export interface Finger extends FingerHeading {
  /** Of several models, while it moves from one to another. */
  templates: Uint8Array[];
}

export interface Entry {
  id: string;
  fingers: Finger[];
}

/** The first release's entries have one finger, with no name. */
export interface FirstHeading {
  id: string;
  model: string;
  enrolledAt: number;
}

export function onlyFinger({ enrolledAt }: FirstHeading): FingerHeading {
  return { name: DEFAULT_FINGER, enrolledAt, changedAt: enrolledAt, renewals: 0 };
}

/** The `changedAt` of a finger that takes the place of `old` now, whatever the clocks say. */
export function timeAfter(old: FingerHeading | undefined): number {
  return Math.max(Date.now(), (old?.changedAt ?? 0) + 1);
}

export function named<T extends FingerHeading>(fingers: T[] | undefined, name: string): T | undefined {
  return fingers?.find((finger) => finger.name === name);
}

/** `kept` with each of `added`, in place of any of its name. */
export function withFingers(kept: Finger[], added: Finger[]): Finger[] {
  return [...new Map([...kept, ...added].map((finger) => [finger.name, finger])).values()];
}

export function modelsOf(fingers: Finger[]): string[] {
  return [...new Set(fingers.flatMap(({ templates }) => templates.map(modelOf)))];
}

/** So that a record's length says little about its id's. */
const HEADING_STEP = 256;
const decoder = new TextDecoder();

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
  return [JSON.parse(decoder.decode(bytes.subarray(4, end))), bytes.subarray(end)];
}

export function packEntry({ id, fingers }: Entry): Octets {
  const headings = fingers.map(({ templates, ...heading }) => ({ ...heading, touches: templates.length }));
  return pack(
    { id, fingers: headings },
    fingers.flatMap(({ templates }) => templates),
  );
}

export function unpackEntry(bytes: Octets): Entry {
  const [json, body] = unpack(bytes);
  const heading = json as FirstHeading | { id: string; fingers: (FingerHeading & { touches: number })[] };
  const templates = splitTemplates(body);
  const fingers =
    "fingers" in heading
      ? heading.fingers.map(({ touches, ...finger }) => ({
          ...finger,
          templates: templates.splice(0, touches),
        }))
      : [{ ...onlyFinger(heading), templates }];
  return { id: heading.id, fingers };
}
