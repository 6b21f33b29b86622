import type { Connection } from "../connection.js";
import type { RidgeprintError } from "../errors.js";
import type { Models } from "./models.js";
import type { EntryCache } from "./entry-cache.js";
import type { Platen } from "./platen.js";
import type { Store } from "./store.js";

/** What an open vault's calls work with. */
export interface Parts {
  connection: Connection;
  store: Store;
  cache: EntryCache;
  models: Models;
  platen: Platen;
  onDamage: (error: RidgeprintError) => void;
}
