// The client of `ridgeprint serve`.

import { toBase64 } from "../base64.js";
import { copyOf, isBlob, isBytes } from "../bytes.js";
import { describe, type Failure, misuse, RidgeprintError } from "../errors.js";
import { checkedId } from "../names.js";
import { checked } from "../options.js";
import { Template } from "../template.js";
import type { Person } from "../types.js";
import { checkedTouches } from "../vault/enrolment.js";
import type { Client, ClientOptions, SentPrint } from "./types.js";

interface Page {
  people: Person[];
  next: string | null;
}

export function createClient({ url, token }: ClientOptions): Client {
  if (typeof token !== "string" || !/^[ -~]+$/.test(token))
    throw misuse("give the server's token as a string");
  if (!/^(https?:\/)?\//i.test(String(url)))
    throw misuse("give the server's url, such as https://prints.example");
  const base = `${String(url).replace(/\/+$/, "")}/v1`;

  async function send(method: string, path: string, signal?: AbortSignal, body?: object): Promise<Response> {
    const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
    const response = await fetch(base + path, {
      method,
      headers,
      signal: signal ?? null,
      body: body ? JSON.stringify(body) : null,
    });
    if (response.ok) return response;
    const failure = (await response.json().catch(() => undefined)) as Partial<Failure> | undefined;
    if (typeof failure?.code === "string" && typeof failure.message === "string")
      throw new RidgeprintError(failure.code, failure.message, failure);
    throw new Error(`status ${String(response.status)}`);
  }

  async function call<T>(method: string, path: string, signal?: AbortSignal, body?: object): Promise<T> {
    return explaining(signal, async () => (await send(method, path, signal, body)).json() as Promise<T>);
  }

  return {
    async enroll(id, touches, options) {
      // A PUT replaces unless it is told not to, and `enroll` elsewhere does only if it is told to.
      const { signal, finger, replace = false, allowDuplicate, dpi, source } = checked(options);
      const [path, prints] = [pathOf(id), await Promise.all(checkedTouches(touches).map(encoded))];
      return call("PUT", path, signal, { prints, finger, replace, allowDuplicate, dpi, source });
    },
    async verify(id, print, options) {
      const { signal, threshold, dpi, source } = checked(options);
      return call("POST", `${pathOf(id)}/verify`, signal, {
        print: await encoded(print),
        threshold,
        dpi,
        source,
      });
    },
    async identify(print, options) {
      const { signal, threshold, top, device, dpi, source } = checked(options);
      return call("POST", "/identify", signal, {
        print: await encoded(print),
        threshold,
        top,
        device,
        dpi,
        source,
      });
    },
    async get(id, options) {
      return call<Person>("GET", pathOf(id), checked(options).signal).catch((error: unknown) => {
        if (error instanceof RidgeprintError && error.code === "unknown-id") return undefined;
        throw error;
      });
    },
    async list(options) {
      const { signal, due = false } = checked(options);
      const people: Person[] = [];
      for (let after: string | null = ""; after !== null;) {
        const query = new URLSearchParams({ after, due: String(due) }).toString();
        const page: Page = await call("GET", `/people?${query}`, signal);
        people.push(...page.people);
        after = page.next;
      }
      return people;
    },
    async remove(id, options) {
      const { signal, finger } = checked(options);
      const path = pathOf(id) + (finger === undefined ? "" : `/fingers/${segment(finger)}`);
      return (await call<{ removed: boolean }>("DELETE", path, signal)).removed;
    },
    async model(options) {
      const { signal } = checked(options);
      return explaining(signal, async () => (await send("GET", "/model", signal)).blob());
    },
  };
}

async function explaining<T>(signal: AbortSignal | undefined, exchange: () => Promise<T>): Promise<T> {
  try {
    return await exchange();
  } catch (cause) {
    if (cause instanceof RidgeprintError) throw cause;
    if (signal?.aborted) throw new RidgeprintError("aborted", "the call was aborted", { cause });
    const advice = "check the url, and from a page the server's --allow-origin";
    const message = `no Ridgeprint server answered (${describe(cause)}); ${advice}`;
    throw new RidgeprintError("server-unavailable", message, { cause });
  }
}

function pathOf(id: string): string {
  return `/people/${segment(checkedId(id))}`;
}

/** A URL resolves dots however they are written, so removing the finger ".." would remove its owner. */
function segment(text: string): string {
  if (/^\.{0,2}$/.test(text) || /\p{Surrogate}/u.test(text))
    throw new RidgeprintError(
      "invalid-id",
      `${JSON.stringify(text)} cannot be part of a URL; choose another`,
    );
  return encodeURIComponent(text);
}

async function encoded(print: SentPrint): Promise<string> {
  if (typeof print === "string") return print;
  if (print instanceof Template) return toBase64(print.toBytes());
  if (isBytes(print)) return toBase64(copyOf(print));
  if (isBlob(print)) return toBase64(new Uint8Array(await print.arrayBuffer()));
  throw misuse(
    "give a print as a Template, a Blob, a file's bytes or base64; extract a template from anything else",
  );
}
