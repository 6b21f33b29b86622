// `ridgeprint serve` under load: `tsx bench/service.ts GALLERY DIR... [--database URL] [--model FILE]`.
// `ridgeprint bench-search` makes the gallery of the same folders, and `ridgeprint copy` puts it in the database.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { COMMAND, extracted } from "./harness/command.ts";
import { stop } from "./harness/inputs.ts";
import { figure, printTable, spread } from "./harness/report.ts";

const CLIENTS = 8;
const VERIFICATIONS = 10_000;
/** A best candidate with this score is taken for the mate. */
const MATE_SCORE = 40;
/** A probe with this cosine is the enrolled print itself. */
const SAME_PRINT = 0.9999;

interface Hit {
  id: string;
  score: number;
  cosine: number;
}
type Post = (path: string, body: string) => Promise<unknown>;

const { values, positionals } = parseArgs({
  options: { database: { type: "string" }, model: { type: "string" } },
  allowPositionals: true,
});
const [gallery, ...folders] = positionals;
if (gallery === undefined || folders.length === 0)
  stop("usage: tsx bench/service.ts GALLERY DIR... [--database URL] [--model FILE]");

async function serving<T>(store: string, work: (post: Post) => Promise<T>): Promise<T> {
  const [token, agent] = [randomUUID(), new Agent({ keepAlive: true })];
  const server = spawn(COMMAND, ["serve", store, "--port", "0", "--json"], {
    env: { ...process.env, RIDGEPRINT_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const { url } = JSON.parse(String(await once(server.stdout, "data"))) as { url: string };
  try {
    return await work(async (path, body) => {
      const sent = request(url + path, {
        method: "POST",
        agent,
        headers: { authorization: `Bearer ${token}` },
      });
      const [response] = (await once(sent.end(body), "response")) as [IncomingMessage];
      const reply = await json(response);
      if (response.statusCode !== 200) throw new Error(JSON.stringify(reply));
      return reply;
    });
  } finally {
    server.kill();
  }
}

const rows: string[][] = [];

async function timed<T>(
  name: string,
  clients: number,
  inputs: T[],
  call: (input: T) => Promise<unknown>,
): Promise<void> {
  const [times, queue, started]: [number[], Iterable<T>, number] = [[], inputs.values(), performance.now()];
  const client = async (): Promise<void> => {
    for (const input of queue) {
      const sent = performance.now();
      await call(input);
      times.push(performance.now() - sent);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  const rate = (1000 * inputs.length) / (performance.now() - started);
  rows.push([name, String(clients), String(inputs.length), figure(rate), spread(times)]);
}

/** Each search names a device of its own, so that the throttle counts it and never delays it. */
async function best(post: Post, print: string): Promise<Hit | undefined> {
  return ((await post("/v1/identify", JSON.stringify({ print, device: randomUUID() }))) as Hit[])[0];
}

/** Gives the best candidate for each of `prints`. */
async function measure(name: string, post: Post, prints: string[]): Promise<Map<string, Hit | undefined>> {
  const found = new Map<string, Hit | undefined>();
  await timed(`Identify, ${name}`, 1, prints, async (print) => found.set(print, await best(post, print)));
  await timed(`Identify, ${name}`, CLIENTS, prints, (print) => best(post, print));
  const mated = [...found].flatMap(([print, hit]) =>
    hit && hit.score >= MATE_SCORE
      ? { path: `/v1/people/${encodeURIComponent(hit.id)}/verify`, body: JSON.stringify({ print }) }
      : [],
  );
  const attempts = Array.from({ length: Math.ceil(VERIFICATIONS / mated.length) }, () => mated).flat();
  await timed(`Verify, ${name}`, CLIENTS, attempts, ({ path, body }) => post(path, body));
  return found;
}

const all = folders
  .flatMap((folder) => extracted(folder, values.model === undefined ? [] : ["--model", values.model]))
  .map(({ template }) => readFileSync(template, "base64"));
const inFile = await serving(gallery, async (post) => {
  const probes: string[] = [];
  for (const print of all) if (((await best(post, print))?.cosine ?? 0) < SAME_PRINT) probes.push(print);
  return measure("file", post, probes);
});
if (values.database !== undefined) {
  const inDatabase = await serving(values.database, (post) =>
    measure("PostgreSQL", post, [...inFile.keys()]),
  );
  const mates = [...inFile].filter(([, hit]) => hit && hit.score >= MATE_SCORE);
  const kept = mates.filter(([print, hit]) => inDatabase.get(print)?.id === hit?.id);
  console.log(
    `PostgreSQL finds ${String(kept.length)} of the ${String(mates.length)} mates that the file finds.`,
  );
}
printTable(["Call", "Clients", "Requests", "A second", "Median / p95"], rows);
