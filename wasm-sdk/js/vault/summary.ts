// What `list`, sync and the first step of `identify` need of an entry: an eighth of it.

import { concat, type Octets } from "../bytes.js";
import { EMBEDDING_LENGTH, embeddingBytes, fingersOf, isRecord, modelOf, qualityOf } from "../template.js";
import {
  type Entry,
  type Finger,
  type FingerHeading,
  type FirstHeading,
  modelsOf,
  onlyFinger,
  pack,
  unpack,
} from "./entry.js";
import type { VaultEntry, VaultFinger } from "./types.js";

/** A finger's templates of one model. */
interface Impressions {
  model: string;
  touches: number;
  /** That of the best. */
  quality: number;
  /** Set if all of them are minutiae records. */
  areRecords?: true;
  /** Of every finger of every touch, end to end. */
  embeddings: Uint8Array;
}

export interface FingerSummary extends FingerHeading {
  /** The newest model first. */
  impressions: Impressions[];
}

export interface Summary {
  id: string;
  fingers: FingerSummary[];
}

export function summariseFinger(finger: Finger): FingerSummary {
  const { templates: all, ...heading } = finger;
  const impressions = modelsOf([finger]).map((model): Impressions => {
    const templates = all.filter((template) => modelOf(template) === model);
    return {
      model,
      touches: templates.length,
      quality: Math.max(...templates.map(qualityOf)),
      ...(templates.every(isRecord) && { areRecords: true }),
      embeddings: concat(templates.flatMap(fingersOf).map(embeddingBytes)),
    };
  });
  return { ...heading, impressions };
}

export function summarise({ id, fingers }: Entry): Summary {
  return { id, fingers: fingers.map(summariseFinger) };
}

export function describeEntry({ id, fingers: summaries }: Summary, ownModel: string): VaultEntry {
  const fingers = summaries.map((finger) => describeFinger(finger, ownModel));
  const due = fingers.find((finger) => finger.due);
  return {
    id,
    touches: fingers.reduce((sum, { touches }) => sum + touches, 0),
    quality: Math.max(...fingers.map(({ quality }) => quality)),
    enrolledAt: new Date(Math.max(...summaries.map(({ enrolledAt }) => enrolledAt))),
    model: due?.model ?? ownModel,
    due: due !== undefined,
    fingers: fingers.sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}

function describeFinger({ name, enrolledAt, impressions }: FingerSummary, ownModel: string): VaultFinger {
  const own = impressions.find(({ model }) => model === ownModel);
  return {
    name,
    touches: impressions.reduce((sum, { touches }) => sum + touches, 0),
    quality: Math.max(...impressions.map(({ quality }) => quality)),
    enrolledAt: new Date(enrolledAt),
    model: (own ?? impressions[0])?.model ?? ownModel,
    due: !own || own.areRecords === true,
  };
}

/** In the heading, the number of embeddings stands for them. */
type PackedFinger = FingerHeading & {
  impressions: (Omit<Impressions, "embeddings"> & { embeddings: number })[];
};

export function packSummary({ id, fingers }: Summary): Octets {
  const packed = fingers.map((finger): PackedFinger => ({
    ...finger,
    impressions: finger.impressions.map((each) => ({
      ...each,
      embeddings: each.embeddings.length / EMBEDDING_LENGTH,
    })),
  }));
  return pack(
    { id, fingers: packed },
    fingers.flatMap(({ impressions }) => impressions.map(({ embeddings }) => embeddings)),
  );
}

export function unpackSummary(bytes: Octets): Summary {
  const [json, body] = unpack(bytes);
  const heading = json as (FirstHeading & { quality: number }) | { id: string; fingers: PackedFinger[] };
  if (!("fingers" in heading)) {
    const { id, model, quality } = heading;
    const impressions = [{ model, quality, touches: body.length / EMBEDDING_LENGTH, embeddings: body }];
    return { id, fingers: [{ ...onlyFinger(heading), impressions }] };
  }
  let at = 0;
  const take = (count: number): Uint8Array => body.subarray(at, (at += count * EMBEDDING_LENGTH));
  const fingers = heading.fingers.map((finger) => ({
    ...finger,
    impressions: finger.impressions.map((each) => ({ ...each, embeddings: take(each.embeddings) })),
  }));
  return { id: heading.id, fingers };
}
