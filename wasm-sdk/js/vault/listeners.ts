import { misuse } from "../errors.js";
import { pack, unpack } from "./entry.js";
import { type Keys, seal, unseal } from "./keys.js";
import type { VaultChange } from "./types.js";

type Listener = (change: VaultChange) => void;

/** Tells of changes here and in other tabs. Any script of the origin can hear the channel, so it is encrypted. */
export class Listeners {
  readonly #keys: Keys;
  readonly #channel: BroadcastChannel;
  readonly #listeners = new Set<Listener>();
  #heard = Promise.resolve();

  constructor(channel: string, keys: Keys) {
    this.#keys = keys;
    this.#channel = new BroadcastChannel(channel);
    this.#channel.onmessage = ({ data }) => {
      this.#heard = this.#heard.then(() => this.#hear(data)).catch(reportError);
    };
  }

  add(listener: Listener): () => void {
    if (typeof listener !== "function") throw misuse("give the listener as a function");
    // Each registration is its own, even of one function.
    const own: Listener = (change) => listener(change);
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  }

  /** Tells everybody of a change as soon as `write` has stored it. */
  async announce(changed: string[], removed: string[], write: () => Promise<void>): Promise<void> {
    if (changed.length + removed.length === 0) return write();
    const change = { changed, removed, destroyed: false };
    const sealed = await seal(this.#keys, "change", pack(change));
    await write();
    this.#channel.postMessage(sealed);
    this.#tell(change);
  }

  /** The channel stays open, for a write that has begun. */
  close(destroyed: boolean): void {
    if (destroyed) this.#tell({ changed: [], removed: [], destroyed });
    this.#channel.onmessage = null;
    this.#listeners.clear();
  }

  async #hear(sealed: unknown): Promise<void> {
    const plain = await unseal(this.#keys, "change", sealed);
    if (plain) this.#tell(unpack(plain)[0] as VaultChange);
  }

  /** A listener that throws harms neither the call nor the other listeners. */
  #tell(change: VaultChange): void {
    for (const listener of this.#listeners) queueMicrotask(() => listener(change));
  }
}
