import { type Bytes, toBlob } from "../bytes.js";
import type { Connection } from "../connection.js";
import { RidgeprintError, warn } from "../errors.js";
import { checkedFingerName, checkedId } from "../names.js";
import { type CallOptions, checked, checkedTop, type SearchOptions, type VerifyOptions } from "../options.js";
import { isPersistent, requestPersistence } from "../persistence.js";
import { type Print, Probe } from "../probe.js";
import { Template } from "../template.js";
import type { Candidate, Comparison } from "../types.js";
import { type Database, destroyDatabase } from "./database.js";
import { checkedTouches, enrol } from "./enrolment.js";
import { EntryCache } from "./entry-cache.js";
import { checkedPassphrase, type Keys, newPassphrase } from "./keys.js";
import { Listeners } from "./listeners.js";
import { entryOf, identify, verify } from "./matching.js";
import { Models } from "./models.js";
import type { Parts } from "./parts.js";
import { Platen } from "./platen.js";
import { damagedEntry } from "./refusals.js";
import { removeFinger, removePerson } from "./removal.js";
import { canRenew, renew } from "./renewal.js";
import { removeDamaged } from "./repair.js";
import type { Verdict } from "./search.js";
import { Store } from "./store.js";
import { describeEntry, summarise } from "./summary.js";
import { Sync } from "./sync/sync.js";
import { Throttle } from "./throttle.js";
import { exportVault, importVault } from "./transfer.js";
import type {
  EnrollOptions,
  FingerOptions,
  ImportOptions,
  SyncOptions,
  SyncResult,
  Vault,
  VaultChange,
  VaultEntry,
  VaultOptions,
} from "./types.js";

export class OpenVault implements Vault {
  readonly persistent: Promise<boolean>;
  readonly #connection: Connection;
  readonly #database: Database;
  /** The model that fingers move to, unless they are to stay as they are. */
  readonly #renewTo: string | undefined;
  /** Dropped on closing, with the keys and all that was decrypted. */
  #parts: (Parts & { sync: Sync }) | undefined;

  constructor(connection: Connection, model: string, database: Database, keys: Keys, options: VaultOptions) {
    const onDamage = options.onDamage ?? warn;
    const listeners = new Listeners(database.idb.name, keys);
    const store = new Store(database, keys, listeners);
    this.#parts = {
      connection,
      store,
      cache: new EntryCache(connection, store, () => onDamage(damagedEntry())),
      models: new Models(connection, store, model),
      platen: new Platen(connection),
      throttle: options.throttle === false ? undefined : new Throttle(connection, database),
      listeners,
      sync: new Sync(database.name),
      onDamage,
    };
    this.persistent = options.persist === false ? isPersistent() : requestPersistence();
    this.#connection = connection;
    this.#database = database;
    this.#renewTo = options.renew === false ? undefined : model;
    database.onClose = (destroyed) => this.#forget(destroyed);
  }

  async enroll(id: string, touches: readonly Print[], options?: EnrollOptions): Promise<VaultEntry> {
    checkedId(id);
    const { finger, replace, allowDuplicate, dpi, source, signal } = checked(options);
    if (finger !== undefined) checkedFingerName(finger);
    const probes = Array.from(
      checkedTouches(touches),
      (touch) => new Probe(this.#connection, touch, { dpi, source, signal }),
    );
    return this.#run("exclusive", signal, async (parts) => {
      const entry = await enrol(parts, id, probes, { finger, replace, allowDuplicate, signal });
      return describeEntry(summarise(entry), parts.models.own);
    });
  }

  async verify(id: string, print: Print, options?: VerifyOptions): Promise<Comparison> {
    checkedId(id);
    const { dpi, source, threshold, signal } = checked(options);
    const probe = new Probe(this.#connection, print, { dpi, source, signal });
    const verdict = await this.#run("shared", signal, (parts) =>
      verify(parts, id, probe, { threshold, signal }),
    );
    await this.#renew(verdict, probe, signal);
    return { match: verdict.match, score: verdict.score, cosine: verdict.cosine };
  }

  async identify(print: Print, options?: SearchOptions): Promise<Candidate[]> {
    const { dpi, source, threshold, signal, top } = checked(options);
    const count = checkedTop(top);
    const probe = new Probe(this.#connection, print, { dpi, source, signal });
    // A second candidate shows whether the first is the only match.
    const verdicts = await this.#run("shared", signal, (parts) =>
      identify(parts, probe, Math.max(count, 2), { threshold, signal }),
    );
    if (verdicts[0] && !verdicts[1]?.match) await this.#renew(verdicts[0], probe, signal);
    return verdicts.slice(0, count).map(({ id, match, score, cosine }) => ({ id, match, score, cosine }));
  }

  async list(options?: CallOptions): Promise<VaultEntry[]> {
    const { signal } = checked(options);
    return this.#run("shared", signal, async ({ cache, models }) => {
      await cache.refresh(signal);
      const entries = cache.members().map((member) => describeEntry(member, models.own));
      return entries.sort((a, b) => (a.id < b.id ? -1 : 1));
    });
  }

  async due(options?: CallOptions): Promise<VaultEntry[]> {
    return (await this.list(options)).filter(({ due }) => due);
  }

  async templates(id: string, options?: FingerOptions): Promise<Template[]> {
    checkedId(id);
    const { finger, signal } = checked(options);
    const { fingers } = await this.#run("shared", signal, (parts) => entryOf(parts, id));
    const chosen = fingers.filter(({ name }) => name === (finger ?? name));
    if (chosen.length === 0)
      throw new RidgeprintError(
        "unknown-finger",
        `${JSON.stringify(id)} has no finger named ${JSON.stringify(finger)}`,
      );
    return chosen.flatMap(({ templates }) => templates.map((bytes) => Template.fromBytes(bytes)));
  }

  async remove(id: string, options?: FingerOptions): Promise<boolean> {
    checkedId(id);
    const { finger, signal } = checked(options);
    return this.#run("exclusive", signal, ({ store }) =>
      finger === undefined ? removePerson(store, id) : removeFinger(store, id, finger),
    );
  }

  async removeDamaged(options?: CallOptions): Promise<number> {
    const { signal } = checked(options);
    return this.#run("exclusive", signal, ({ store }) => removeDamaged(store, signal));
  }

  async export(passphrase: string, options?: CallOptions): Promise<Blob> {
    newPassphrase(passphrase);
    const { signal } = checked(options);
    return this.#run("shared", signal, (parts) => exportVault(parts, passphrase, signal));
  }

  async import(file: Blob | Bytes, passphrase: string, options?: ImportOptions): Promise<number> {
    const blob = toBlob(file);
    checkedPassphrase(passphrase);
    const { replace, signal } = checked(options);
    return this.#run("exclusive", signal, (parts) =>
      importVault(parts, blob, passphrase, { replace, signal }),
    );
  }

  async sync(options: SyncOptions): Promise<SyncResult> {
    const { signal } = checked(options);
    return this.#open().sync.run(options, (mode, work) => this.#run(mode, signal, work));
  }

  onChange(listener: (change: VaultChange) => void): () => void {
    return this.#open().listeners.add(listener);
  }

  close(): void {
    this.#database.close();
  }

  async destroy(): Promise<void> {
    this.#database.close("destroyed");
    await destroyDatabase(this.#database.name);
  }

  #open(): Parts & { sync: Sync } {
    this.#database.throwIfClosed();
    this.#connection.throwIfClosed();
    // Only a closed database has no parts.
    return this.#parts as Parts & { sync: Sync };
  }

  #run<T>(mode: LockMode, signal: AbortSignal | undefined, work: (parts: Parts) => Promise<T>): Promise<T> {
    return this.#database.inTurn(mode, signal, () => work(this.#open()));
  }

  /** The verdict stands whatever becomes of this, and a finger that could not move tries again the next time. */
  async #renew(verdict: Verdict, probe: Probe, signal: AbortSignal | undefined): Promise<void> {
    if (this.#renewTo === undefined || !canRenew(verdict, this.#renewTo)) return;
    await this.#run("exclusive", signal, (parts) => renew(parts, verdict, probe)).catch(() => undefined);
  }

  #forget(destroyed: boolean): void {
    this.#parts?.cache.clear();
    this.#parts?.listeners.close(destroyed);
    this.#parts = undefined;
  }
}
