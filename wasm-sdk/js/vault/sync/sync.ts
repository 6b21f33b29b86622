// Keeps a vault in step with a collection on a server. It compares the two and mends each difference, so it keeps
// no note of its progress, and after a cut the next call finds what is left.

import { platform } from "#platform";
import { throwIfAborted } from "../../abort.js";
import { misuse } from "../../errors.js";
import { checked } from "../../options.js";
import { checkedPassphrase } from "../keys.js";
import type { InTurn } from "../parts.js";
import type { SyncOptions, SyncResult } from "../types.js";
import type { Exchange } from "./exchange.js";
import { Host, tampered } from "./host.js";
import { type Channel, Log } from "./log.js";
import { receiveFingers, receiveRemovals } from "./receiving.js";
import { sendFingers, sendRemovals } from "./sending.js";

const OPTIONS = ["url", "token", "passphrase", "collection", "signal"];

export class Sync {
  readonly #lock: string;
  /** Kept, because deriving a key is slow on purpose. */
  #last: { collection: string; passphrase: string; log: Log } | undefined;

  constructor(vault: string) {
    this.#lock = `ridgeprint-sync:${vault}`;
  }

  async run(options: SyncOptions, inTurn: InTurn): Promise<SyncResult> {
    const { server, token, passphrase, collection, signal } = checkedOptions(options);
    const channel = { host: new Host(server, collection, token, signal), inTurn };
    try {
      return await navigator.locks.request(this.#lock, { ...(signal && { signal }) }, async () =>
        exchange(channel, await this.#log(channel, collection, passphrase), signal),
      );
    } catch (error) {
      throwIfAborted(signal);
      throw error;
    }
  }

  async #log(channel: Channel, collection: string, passphrase: string): Promise<Log> {
    if (this.#last?.collection !== collection || this.#last.passphrase !== passphrase)
      this.#last = { collection, passphrase, log: await Log.open(channel, collection, passphrase) };
    return this.#last.log;
  }
}

async function exchange(channel: Channel, log: Log, signal: AbortSignal | undefined): Promise<SyncResult> {
  const exchange: Exchange = { ...channel, log, signal, sent: new Set(), received: new Set(), conflicts: [] };
  await log.catchUp(channel);
  for (;;) {
    await receiveRemovals(exchange);
    const isSent = (await sendRemovals(exchange)) && (await sendFingers(exchange));
    if (isSent && (await receiveFingers(exchange))) break;
    // Only another device's commit can explain a refusal, or a record that has gone.
    if (!(await log.catchUp(channel)))
      throw tampered(isSent ? "altered, swapped or lost a record" : "hides a change that it claims to have");
  }
  return { sent: exchange.sent.size, received: exchange.received.size, conflicts: exchange.conflicts };
}

function checkedOptions(
  options: SyncOptions,
): Required<Omit<SyncOptions, "url">> & { server: URL; collection: string } {
  const { url, token, passphrase, collection = "default", signal } = checked(options);
  // Passing over a misspelt `collection` would merge two that were meant to stay apart.
  const unknown = Object.keys(checked(options)).find((option) => !OPTIONS.includes(option));
  if (unknown !== undefined) throw misuse(`sync has no option ${unknown}; it has ${OPTIONS.join(", ")}`);
  if (typeof token !== "string" || !/^[ -~]+$/.test(token.trim()))
    throw misuse("give the server's token as a string");
  if (typeof collection !== "string" || !/^[a-z0-9_-]{1,64}$/.test(collection))
    throw misuse("name a collection with 1 to 64 lower-case letters, digits, - and _");
  const server = serverAt(url);
  return { server, token: token.trim(), passphrase: checkedPassphrase(passphrase), collection, signal };
}

function serverAt(url: unknown): URL {
  try {
    const server = typeof url === "string" || url instanceof URL ? platform.resolve(url) : undefined;
    if (server && ["http:", "https:"].includes(server.protocol)) return server;
  } catch {
    // It gets the same advice.
  }
  throw misuse("give the url of `ridgeprint serve`, starting with https:// or http://");
}
