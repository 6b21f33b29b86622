import type { Connection } from "../connection.js";
import type { RidgeprintError } from "../errors.js";
import type { EntryCache } from "./entry-cache.js";
import type { Listeners } from "./listeners.js";
import type { Models } from "./models.js";
import type { Platen } from "./platen.js";
import type { Store } from "./store.js";
import type { Throttle } from "./throttle.js";

/** What an open vault's calls work with. */
export interface Parts {
  connection: Connection;
  store: Store;
  cache: EntryCache;
  models: Models;
  platen: Platen;
  throttle: Throttle | undefined;
  listeners: Listeners;
  onDamage: (error: RidgeprintError) => void;
}

/** Runs `work` in its turn among every tab's calls. */
export type InTurn = <T>(mode: LockMode, work: (parts: Parts) => Promise<T>) => Promise<T>;
