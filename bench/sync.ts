// Sync of 10,000 people through `ridgeprint serve` on loopback: `tsx bench/sync.ts [DATABASE_URL]`.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { crowdExport, crowdOf } from "./harness/crowd.ts";
import { printTable, spread } from "./harness/report.ts";
import { inChromium } from "./harness/session.ts";
import { ROOT } from "./harness/site.ts";
import type { Times } from "./page/stopwatch.ts";

const PEOPLE = 10_000;
const RUNS = 3;

const folder = mkdtempSync(join(tmpdir(), "ridgeprint-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [store = join(folder, "staff.rpg")] = process.argv.slice(2);

await inChromium(async ({ site, origin, run }) => {
  const [token, passphrase] = [randomUUID(), randomUUID()];
  const options = ["serve", store, "--port", "0", "--allow-origin", origin];
  const server = spawn(join(ROOT, "target/release/ridgeprint"), options, {
    env: { ...process.env, RIDGEPRINT_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const url = String(await once(createInterface(server.stdout), "line")).replace("listening on ", "");
    const crowd = site.add(crowdExport(await crowdOf(PEOPLE), passphrase));
    const touch = site.add(join(ROOT, "web-demo/public/samples/1_1.png"));
    const runs: Times[] = [];
    while (runs.length < RUNS)
      runs.push(await run("vaultSync", { url, token, passphrase, collection: randomUUID() }, crowd, touch));
    printTable(
      ["Step", "Median / p95"],
      Object.keys(runs[0] ?? {}).map((step) => [step, spread(runs.flatMap((times) => times[step] ?? []))]),
    );
  } finally {
    server.kill();
  }
});
