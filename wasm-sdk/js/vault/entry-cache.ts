import { concat } from "../bytes.js";
import type { Connection } from "../connection.js";
import type { Embeddings } from "../protocol.js";
import type { Store } from "./store.js";
import { summarise, type Summary } from "./summary.js";

export interface Member extends Summary {
  slot: string;
}

/** The entries with templates of one model, and their index in the worker. */
class Group {
  readonly members = new Map<number, Member>();
  readonly #connection: Connection;
  readonly #handle: number;
  /** Changes that the worker has not had, since only `identify` needs it to. */
  #added: Embeddings = new Map();
  #removed: number[] = [];

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#handle = connection.newHandle();
  }

  add(serial: number, member: Member, embeddings: Uint8Array[]): void {
    this.members.set(serial, member);
    this.#added.set(serial, concat(embeddings));
  }

  remove(serial: number): void {
    if (this.members.delete(serial) && !this.#added.delete(serial)) this.#removed.push(serial);
  }

  async shortlist(
    probe: Uint8Array,
    top: number,
    widened: boolean,
    signal: AbortSignal | undefined,
  ): Promise<Member[]> {
    await this.#updateIndex();
    const serials = await this.#connection.call("toDecrypt", [this.#handle, probe, top, widened], signal);
    return serials.flatMap((serial) => this.members.get(serial) ?? []);
  }

  drop(): void {
    // This fails only if the worker has gone, and the index with it.
    this.#connection.call("dropIndex", [this.#handle]).catch(() => undefined);
  }

  async #updateIndex(): Promise<void> {
    const [added, removed] = [this.#added, this.#removed];
    if (added.size + removed.length === 0) return;
    this.#added = new Map();
    this.#removed = [];
    try {
      await this.#connection.call("updateIndex", [this.#handle, added, removed]);
    } catch (error) {
      this.#added = new Map([...added, ...this.#added]);
      this.#removed.push(...removed);
      throw error;
    }
  }
}

/** Every entry's summary, decrypted once and then kept in step with what any tab changes. */
export class EntryCache {
  /** By model. */
  readonly groups = new Map<string, Group>();
  /** By serial number. */
  readonly #members = new Map<number, Member>();
  readonly #connection: Connection;
  readonly #store: Store;
  readonly #onDamage: () => void;
  #lastSerial: number | undefined;
  #era: string | undefined;
  #refreshed: Promise<unknown> = Promise.resolve();

  constructor(connection: Connection, store: Store, onDamage: () => void) {
    this.#connection = connection;
    this.#store = store;
    this.#onDamage = onDamage;
  }

  get size(): number {
    return this.#members.size;
  }

  members(): Member[] {
    return [...this.#members.values()];
  }

  refresh(signal: AbortSignal | undefined): Promise<void> {
    const next = this.#refreshed.then(async () => {
      await this.#forgetRemoved();
      await this.#learnAdded(signal);
    });
    this.#refreshed = next.catch(() => undefined);
    return next;
  }

  clear(): void {
    for (const group of this.groups.values()) group.drop();
    this.groups.clear();
    this.#members.clear();
  }

  async #forgetRemoved(): Promise<void> {
    const era = await this.#store.era();
    if (era !== this.#era && this.groups.size > 0) {
      const kept = new Set(await this.#store.serials());
      const gone = [...this.#members.keys()].filter((serial) => !kept.has(serial));
      for (const serial of gone) this.#members.delete(serial);
      for (const [model, group] of this.groups) {
        for (const serial of gone) group.remove(serial);
        if (group.members.size > 0) continue;
        group.drop();
        this.groups.delete(model);
      }
    }
    this.#era = era;
  }

  async #learnAdded(signal: AbortSignal | undefined): Promise<void> {
    for await (const page of this.#store.summariesAfter(this.#lastSerial, signal)) {
      for (const { serial, slot, summary: stored } of page) {
        const summary = stored ?? (await this.#rebuild(slot));
        if (summary && slot !== undefined) this.#add(serial, { ...summary, slot });
        else this.#onDamage();
        this.#lastSerial = serial;
      }
    }
  }

  async #rebuild(slot: string | undefined): Promise<Summary | undefined> {
    const [entry] = await this.#store.entries(slot === undefined ? [] : [slot]);
    return entry && summarise(entry);
  }

  #add(serial: number, member: Member): void {
    this.#members.set(serial, member);
    const impressions = member.fingers.flatMap((finger) => finger.impressions);
    for (const model of new Set(impressions.map((each) => each.model))) {
      const embeddings = impressions.flatMap((each) => (each.model === model ? [each.embeddings] : []));
      this.#groupOf(model).add(serial, member, embeddings);
    }
  }

  #groupOf(model: string): Group {
    const group = this.groups.get(model) ?? new Group(this.#connection);
    this.groups.set(model, group);
    return group;
  }
}
