// The server's three endpoints. Nothing that they give is trusted until it has been decrypted.

import { abortable, throwIfAborted } from "../../abort.js";
import { concat, type Octets, u32, u32At } from "../../bytes.js";
import { describe, type ErrorCode, RidgeprintError } from "../../errors.js";

/** Where a record is: the number of its commit, and its place among that commit's records. */
export interface Address {
  commit: number;
  place: number;
}

const BINARY = "application/octet-stream";
/** Other tabs wait for their turn to sync, so a connection that has stalled must end. */
const TIMEOUT_MS = 5 * 60_000;
const RATE_LIMITED_TRIES = 10;
const LONGEST_PAUSE_S = 10;

export function tampered(sign: string): RidgeprintError {
  return new RidgeprintError(
    "sync-tampered",
    `the server ${sign}, and that was not accepted; restore its latest data, or sync every device to a new collection`,
  );
}

function unavailable(why: string, cause?: unknown): RidgeprintError {
  return new RidgeprintError("server-unavailable", `${why}; nothing is lost, so sync again later`, { cause });
}

export class Host {
  readonly #collection: string;
  readonly #token: string;
  readonly #signal: AbortSignal | undefined;

  constructor(server: URL, collection: string, token: string, signal: AbortSignal | undefined) {
    this.#collection = `${server.origin}${server.pathname.replace(/\/+$/, "")}/v1/sync/${collection}`;
    this.#token = token;
    this.#signal = signal;
  }

  /** The tag of the commit before number `from`, and some of those that follow it. */
  async commits(from: number): Promise<{ tag: Octets; commits: Octets[] }> {
    const [tag, ...commits] = await this.#frames("GET", `commits/${String(from)}`);
    return { tag: tag as Octets, commits };
  }

  /** Resolves to whether `number` was still the next. */
  async append(number: number, commit: Octets, replaced: Address[], records: Octets[]): Promise<boolean> {
    const body = [commit, addresses(replaced), ...records].flatMap((frame) => [u32(frame.length), frame]);
    const { response, bytes } = await this.#request("PUT", `commits/${String(number)}`, concat(body));
    if (response.status !== 204 && response.status !== 409) throw failure(response, bytes);
    return response.status === 204;
  }

  /** At least the first of `wanted`. */
  async records(wanted: Address[]): Promise<Octets[]> {
    return (await this.#frames("POST", "records", addresses(wanted))).slice(0, wanted.length);
  }

  async #frames(method: string, path: string, body?: Octets): Promise<Octets[]> {
    const { response, bytes } = await this.#request(method, path, body);
    // A network's sign-in page, or a site that answers every path, is no sign of tampering.
    if (response.status !== 200 || response.headers.get("content-type") !== BINARY)
      throw failure(response, bytes);
    const frames: Octets[] = [];
    let at = 0;
    do {
      const end = at + 4 + (at + 4 <= bytes.length ? u32At(bytes, at) : 0);
      if (end > bytes.length) throw tampered("sent a reply that is not whole");
      frames.push(bytes.subarray(at + 4, end));
      at = end;
    } while (at < bytes.length);
    return frames;
  }

  async #request(
    method: string,
    path: string,
    body?: Octets,
  ): Promise<{ response: Response; bytes: Octets }> {
    for (let tries = 1; ; tries++) {
      const reply = await this.#fetch(method, path, body);
      if (reply.response.status !== 429 || tries === RATE_LIMITED_TRIES) return reply;
      const seconds = Math.min(Number(reply.response.headers.get("retry-after")) || 1, LONGEST_PAUSE_S);
      await abortable(new Promise((resolve) => setTimeout(resolve, 1000 * seconds)), this.#signal);
    }
  }

  async #fetch(method: string, path: string, body?: Octets): Promise<{ response: Response; bytes: Octets }> {
    throwIfAborted(this.#signal);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, TIMEOUT_MS);
    this.#signal?.addEventListener("abort", abort);
    try {
      const response = await fetch(`${this.#collection}/${path}`, {
        method,
        headers: { authorization: `Bearer ${this.#token}`, ...(body && { "content-type": BINARY }) },
        // A Blob crosses to the browser's network process at a fraction of an array's cost.
        body: body ? new Blob([body]) : null,
        cache: "no-store",
        signal: stop.signal,
      });
      return { response, bytes: new Uint8Array(await response.arrayBuffer()) };
    } catch (cause) {
      throwIfAborted(this.#signal);
      const why = stop.signal.aborted ? "it took too long" : describe(cause);
      throw unavailable(
        `the server cannot be reached, or was not started with --allow-origin ${origin} (${why})`,
        cause,
      );
    } finally {
      clearTimeout(timer);
      this.#signal?.removeEventListener("abort", abort);
    }
  }
}

function addresses(all: Address[]): Octets {
  return concat(all.flatMap(({ commit, place }) => [u32(commit), u32(place)]));
}

const REFUSALS: Partial<Record<number, [ErrorCode, advice: string]>> = {
  401: ["unauthorized", "check the token"],
  403: ["forbidden", "give a token that may sync"],
  404: ["not-found", "check the url"],
  413: ["request-too-large", "let any proxy pass requests of 32 MB"],
  429: ["rate-limited", "sync again later"],
};

function failure({ status, ok }: Response, body: Octets): RidgeprintError {
  if (ok) return unavailable("something other than `ridgeprint serve` answered at that url");
  const said = `the server answered ${String(status)}${messageIn(body)}`;
  if (status >= 500 || status === 408) return unavailable(said);
  const [code, advice] = REFUSALS[status] ?? ["sync-refused", "check the url"];
  return new RidgeprintError(code, `${said}; ${advice}`);
}

function messageIn(body: Octets): string {
  try {
    const { message } = JSON.parse(new TextDecoder().decode(body)) as { message?: unknown };
    return typeof message === "string" ? ` (${message.slice(0, 300)})` : "";
  } catch {
    return "";
  }
}
