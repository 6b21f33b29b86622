import { type Bytes, toBlob } from "../bytes.js";
import type { Connection } from "../connection.js";
import { warn } from "../errors.js";
import { checkedId } from "../names.js";
import { type CallOptions, checked, checkedTop, type SearchOptions, type VerifyOptions } from "../options.js";
import { isPersistent, requestPersistence } from "../persistence.js";
import { type Print, Probe } from "../probe.js";
import type { Candidate, Comparison } from "../types.js";
import { type Database, destroyDatabase } from "./database.js";
import { checkedTouches, enrolmentTemplates } from "./enrolment.js";
import { summarise, type Summary, touchesOf } from "./entry.js";
import { EntryCache } from "./entry-cache.js";
import { checkedPassphrase, type Keys, newPassphrase } from "./keys.js";
import { damagedEntry, identify, type Verdict, verify } from "./matching.js";
import { Models } from "./models.js";
import type { Parts } from "./parts.js";
import { Platen } from "./platen.js";
import { removeDamaged } from "./repair.js";
import { alreadyEnrolled, Store } from "./store.js";
import { Throttle } from "./throttle.js";
import { exportVault, importVault } from "./transfer.js";
import type { EnrollOptions, ImportOptions, Vault, VaultEntry, VaultOptions } from "./types.js";

export class OpenVault implements Vault {
  readonly persistent: Promise<boolean>;
  readonly #connection: Connection;
  readonly #database: Database;
  readonly #throttle: Throttle | undefined;
  /** Dropped on closing, with the keys and all that was decrypted. */
  #parts: Parts | undefined;

  constructor(connection: Connection, model: string, database: Database, keys: Keys, options: VaultOptions) {
    const onDamage = options.onDamage ?? warn;
    const store = new Store(database, keys);
    const cache = new EntryCache(connection, store, () => onDamage(damagedEntry()));
    const models = new Models(connection, store, model);
    this.#parts = { connection, store, cache, models, platen: new Platen(connection), onDamage };
    this.persistent = options.persist === false ? isPersistent() : requestPersistence();
    this.#connection = connection;
    this.#database = database;
    this.#throttle = options.throttle === false ? undefined : new Throttle(database);
    database.onClose = () => this.#forget();
  }

  async enroll(id: string, touches: readonly Print[], options?: EnrollOptions): Promise<VaultEntry> {
    checkedId(id);
    const { replace = false, dpi, source, signal } = checked(options);
    const probes = Array.from(
      checkedTouches(touches),
      (touch) => new Probe(this.#connection, touch, { dpi, source, signal }),
    );
    return this.#run("exclusive", signal, async ({ store, models, platen }) => {
      if (!replace && (await store.has(await store.slotOf(id)))) throw alreadyEnrolled(id);
      const templates = await enrolmentTemplates(this.#connection, models.own, probes, signal);
      platen.remember(models.own, templates);
      const entry = { id, model: models.own, enrolledAt: Date.now(), templates };
      await store.put([await store.seal(entry)], await models.forNewEntry(), replace, signal);
      return describeEntry(summarise(entry), models.own);
    });
  }

  async verify(id: string, print: Print, options?: VerifyOptions): Promise<Comparison> {
    checkedId(id);
    const { dpi, source, threshold, signal } = checked(options);
    const probe = new Probe(this.#connection, print, { dpi, source, signal });
    return this.#run("shared", signal, async (parts) => {
      const verdict = await verify(parts, id, probe, { threshold, signal });
      await this.#admit([verdict]);
      return { match: verdict.match, score: verdict.score, cosine: verdict.cosine };
    });
  }

  async identify(print: Print, options?: SearchOptions): Promise<Candidate[]> {
    const { dpi, source, threshold, signal, top } = checked(options);
    const count = checkedTop(top);
    const probe = new Probe(this.#connection, print, { dpi, source, signal });
    return this.#run("shared", signal, async (parts) => {
      const verdicts = await this.#admit(await identify(parts, probe, count, { threshold, signal }));
      return verdicts.map(({ id, match, score, cosine }) => ({ id, match, score, cosine }));
    });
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

  async remove(id: string, options?: CallOptions): Promise<boolean> {
    checkedId(id);
    return this.#run("exclusive", checked(options).signal, async ({ store }) => {
      const slot = await store.slotOf(id);
      const found = await store.has(slot);
      await store.amend([slot]);
      return found;
    });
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

  close(): void {
    this.#database.close();
  }

  async destroy(): Promise<void> {
    this.#database.close("destroyed");
    await destroyDatabase(this.#database.name);
  }

  #run<T>(mode: LockMode, signal: AbortSignal | undefined, work: (parts: Parts) => Promise<T>): Promise<T> {
    return this.#database.inTurn(mode, signal, () => {
      this.#connection.throwIfClosed();
      // Only a closed database has no parts, and it takes no turns.
      return work(this.#parts as Parts);
    });
  }

  async #admit(verdicts: Verdict[]): Promise<Verdict[]> {
    return this.#throttle ? this.#throttle.admit(verdicts) : verdicts;
  }

  #forget(): void {
    this.#parts?.cache.clear();
    this.#parts = undefined;
  }
}

function describeEntry(summary: Summary, ownModel: string): VaultEntry {
  const { id, quality, enrolledAt, model } = summary;
  return {
    id,
    touches: touchesOf(summary),
    quality,
    enrolledAt: new Date(enrolledAt),
    model,
    due: model !== ownModel,
  };
}
