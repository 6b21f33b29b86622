// What a collection holds, as its commits tell it.

import { buf as crc32 } from "crc-32";
import type { Tombstone } from "../removal.js";
import type { FingerSummary } from "../summary.js";
import type { Address } from "./host.js";

/** Of two versions of a finger, the one that sorts later wins. The checksum only breaks ties. */
export type Version = [changedAt: number, renewals: number, checksum: number];

export function versionOf({ changedAt, renewals, impressions }: FingerSummary): Version {
  return [changedAt, renewals, impressions.reduce((sum, { embeddings }) => crc32(embeddings, sum), 0)];
}

export function isNewer(a: Version, b: Version | undefined): boolean {
  return !b || (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]) > 0;
}

export interface FingerChange {
  person: string;
  name: string;
  version: Version;
}

/** A commit has one of these. Each finger has a record, in this order, and so does a model. */
export interface Changes {
  tombstones?: Tombstone[];
  fingers?: FingerChange[];
  model?: string;
}

export interface Commit extends Changes {
  /** Random, so that no record of another commit opens in this one. */
  id: string;
}

export interface Location extends Address {
  commitId: string;
}

export type StoredFinger = FingerChange & Location;

export function covers({ finger }: Tombstone, name: string): boolean {
  return finger === undefined || finger === name;
}

export class Collection {
  /** By stamp. */
  readonly tombstones = new Map<string, Tombstone>();
  readonly models = new Map<string, Location>();
  /** By person, and then by name. */
  readonly #fingers = new Map<string, Map<string, StoredFinger>>();
  /** Every one that it has ever held. */
  readonly #enrolments = new Set<string>();

  finger(person: string, name: string): StoredFinger | undefined {
    return this.#fingers.get(person)?.get(name);
  }

  fingers(): StoredFinger[] {
    return [...this.#fingers.values()].flatMap((fingers) => [...fingers.values()]);
  }

  hasHeld(person: string, name: string, changedAt: number): boolean {
    return this.#enrolments.has(enrolment(person, name, changedAt));
  }

  /** The fingers whose records are to be erased with these changes. */
  replacedBy({ tombstones = [], fingers = [] }: Changes): StoredFinger[] {
    const removed = tombstones.flatMap((tombstone) =>
      [...(this.#fingers.get(tombstone.person)?.values() ?? [])].filter(({ name }) =>
        covers(tombstone, name),
      ),
    );
    return [...new Set(removed), ...fingers.flatMap(({ person, name }) => this.finger(person, name) ?? [])];
  }

  apply(number: number, commit: Commit): void {
    const at = (place: number): Location => ({ commit: number, place, commitId: commit.id });
    for (const { person, name } of this.replacedBy(commit)) this.#fingers.get(person)?.delete(name);
    for (const tombstone of commit.tombstones ?? []) this.tombstones.set(tombstone.stamp, tombstone);
    for (const [place, finger] of (commit.fingers ?? []).entries()) {
      const { person, name, version } = finger;
      const fingers = this.#fingers.get(person) ?? new Map<string, StoredFinger>();
      this.#fingers.set(person, fingers.set(name, { ...finger, ...at(place) }));
      this.#enrolments.add(enrolment(person, name, version[0]));
    }
    if (commit.model !== undefined) this.models.set(commit.model, at(0));
  }
}

function enrolment(person: string, name: string, changedAt: number): string {
  return `${person} ${String(changedAt)} ${name}`;
}
