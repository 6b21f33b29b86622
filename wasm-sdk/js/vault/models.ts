import type { Octets } from "../bytes.js";
import type { Connection } from "../connection.js";
import type { Store } from "./store.js";

/** The models that a vault's entries need, on their way between its store and the worker. */
export class Models {
  /** The engine's. */
  readonly own: string;
  readonly #connection: Connection;
  readonly #store: Store;
  readonly #inWorker: Set<string>;
  #ownIsIntact = false;

  constructor(connection: Connection, store: Store, own: string) {
    this.#connection = connection;
    this.#store = store;
    this.own = own;
    this.#inWorker = new Set([own]);
  }

  /** Gives the model to the worker, unless the vault's copy is missing or damaged. */
  async load(model: string): Promise<boolean> {
    if (this.#inWorker.has(model)) return true;
    const file = await this.#store.model(model);
    return file !== undefined && this.loadFile(model, file);
  }

  /** Resolves to whether the file is that model's. */
  async loadFile(model: string, file: Octets): Promise<boolean> {
    this.#inWorker.add(await this.#connection.call("addModel", [file]));
    return this.#inWorker.has(model);
  }

  async file(model: string): Promise<Octets | undefined> {
    return this.#inWorker.has(model) ? this.#connection.call("modelFile", [model]) : this.#store.model(model);
  }

  /** What to store with a new entry. A damaged copy is replaced now, for after an upgrade it could not be. */
  async forNewEntry(): Promise<Map<string, Octets>> {
    this.#ownIsIntact = this.#ownIsIntact
      ? await this.#store.hasModel(this.own)
      : (await this.#store.model(this.own)) !== undefined;
    if (this.#ownIsIntact) return new Map();
    return new Map([[this.own, await this.#connection.call("modelFile", [this.own])]]);
  }
}
