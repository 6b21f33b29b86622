// A running `ridgeprint serve`, and requests to it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { COMMAND } from "./support.ts";

export const TOKEN = "the-main-token-of-these-tests";

export const base64 = (path) => readFileSync(path, "base64");

const running = new Set();
process.on("exit", () => running.forEach((server) => server.kill("SIGKILL")));

/**
 * Starts the service on a free port, unless `args` name one. `through` is a program and its arguments, to which the
 * command is added. The service does not keep the tests' process alive, and ends with it.
 */
export async function serve(store, { args = [], env = {}, through = [] } = {}) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const [program, ...rest] = [...through, COMMAND, "serve", store, ...port, ...args].map(String);
  const server = spawn(program, rest, { env: { ...process.env, RIDGEPRINT_TOKEN: TOKEN, ...env } });
  running.add(server);
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (log += text));
  const ended = once(server, "close");
  const failed = ended.then(() => Promise.reject(new Error(log)));
  const [line] = await Promise.race([once(server.stdout, "data"), failed]);
  const url = /http:\S+/.exec(String(line))[0];
  for (const handle of [server, server.stdout, server.stderr]) handle.unref();

  /** The status and headers of the reply, with its body parsed if that is JSON. */
  async function call(method, path, body, { token = TOKEN, headers = {} } = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const isJson = response.headers.get("content-type") === "application/json";
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  }

  const person = (id) => `/v1/people/${encodeURIComponent(id)}`;
  return {
    url,
    call,
    enroll: (id, prints, fields, how) => call("PUT", person(id), { prints, ...fields }, how),
    verify: (id, print, fields, how) => call("POST", `${person(id)}/verify`, { print, ...fields }, how),
    identify: (print, fields, how) => call("POST", "/v1/identify", { print, ...fields }, how),
    /** All that it has written. */
    log: () => log,
    /** Resolves to its exit status. */
    async stop(signal = "SIGTERM") {
      for (const handle of [server, server.stdout, server.stderr]) handle.ref();
      server.kill(signal);
      return (await ended)[0];
    },
  };
}
