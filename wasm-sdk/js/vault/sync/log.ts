// A collection's chain of commits. The vault keeps a copy, so that the server cannot take one back.

import { type Octets, toHex } from "../../bytes.js";
import { randomBytes } from "../keys.js";
import type { InTurn } from "../parts.js";
import { Cipher, tagOf } from "./cipher.js";
import { type Changes, Collection, type Commit, type Location } from "./collection.js";
import { type Host, tampered } from "./host.js";

/** A reply with fewer commits is the last, which saves asking for an empty one. */
const SHORT_PAGE = 100;

/** What one call of `sync` works through. */
export interface Channel {
  host: Host;
  inTurn: InTurn;
}

export class Log {
  readonly collection = new Collection();
  readonly #name: string;
  readonly #cipher: Cipher;
  #length = 1;
  /** Of the last commit. */
  #tag: string;

  private constructor(name: string, cipher: Cipher) {
    this.#name = name;
    this.#cipher = cipher;
    this.#tag = tagOf(cipher.header);
  }

  /** Joins the collection, or starts it. Nothing is stored until the passphrase has proved right. */
  static async open(channel: Channel, name: string, passphrase: string): Promise<Log> {
    const { host, inTurn } = channel;
    const [known] = await inTurn("shared", ({ store }) => store.commits(name, 0, 1));
    if (known) return new Log(name, await Cipher.open(name, passphrase, known));

    let { commits } = await host.commits(0);
    const created = commits.length === 0 ? await Cipher.create(name, passphrase) : undefined;
    const isOwn = created !== undefined && (await host.append(0, created.header, [], []));
    // Another device may have started it at the same moment.
    if (created && !isOwn) ({ commits } = await host.commits(0));
    const [header = new Uint8Array(), ...rest] = commits;
    const log = new Log(name, isOwn ? created : await Cipher.open(name, passphrase, header));
    await inTurn("shared", ({ store }) => store.addCommits(name, 0, [log.#cipher.header]));
    await log.#keep(channel, rest, await log.#opened(rest));
    return log;
  }

  /** Reads what other tabs and other devices have added, and resolves to whether there was any. */
  async catchUp(channel: Channel): Promise<boolean> {
    const before = this.#length;
    for (;;) {
      const kept = await channel.inTurn("shared", ({ store }) => store.commits(this.#name, this.#length));
      if (kept.length === 0) break;
      this.#apply(kept, await this.#opened(kept));
    }
    for (;;) {
      const { tag, commits } = await channel.host.commits(this.#length);
      if (toHex(tag) !== this.#tag)
        throw tampered("has lost or rolled back changes that this device has seen");
      await this.#keep(channel, commits, await this.#opened(commits));
      if (commits.length < SHORT_PAGE) return this.#length > before;
    }
  }

  /** Resolves to false, having changed nothing, if another device's commit came first. */
  async append(channel: Channel, changes: Changes, plain: Octets[] = []): Promise<boolean> {
    const commit = { id: toHex(randomBytes(16)), ...changes };
    const sealed = await this.#cipher.sealCommit(this.#tag, commit);
    const records = await Promise.all(
      plain.map((each, place) => this.#cipher.sealRecord(commit.id, place, each)),
    );
    if (!(await channel.host.append(this.#length, sealed, this.collection.replacedBy(commit), records)))
      return false;
    await this.#keep(channel, [sealed], [commit]);
    return true;
  }

  /** At least the first of `wanted`. Nothing stands for each one that is missing or is not what was sent. */
  async records({ host }: Channel, wanted: Location[]): Promise<(Octets | undefined)[]> {
    const sealed = await host.records(wanted);
    const open = ({ commitId, place }: Location, index: number): Promise<Octets | undefined> =>
      this.#cipher.unsealRecord(commitId, place, sealed[index]);
    return Promise.all(wanted.slice(0, sealed.length).map(open));
  }

  #opened(sealed: Octets[]): Promise<Commit[]> {
    const tags = [this.#tag, ...sealed.map(tagOf)];
    return Promise.all(sealed.map((each, index) => this.#cipher.unsealCommit(tags[index] as string, each)));
  }

  async #keep({ inTurn }: Channel, sealed: Octets[], commits: Commit[]): Promise<void> {
    await inTurn("shared", ({ store }) => store.addCommits(this.#name, this.#length, sealed));
    this.#apply(sealed, commits);
  }

  #apply(sealed: Octets[], commits: Commit[]): void {
    for (const commit of commits) this.collection.apply(this.#length++, commit);
    const last = sealed.at(-1);
    if (last) this.#tag = tagOf(last);
  }
}
