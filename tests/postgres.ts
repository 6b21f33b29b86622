// A real PostgreSQL with pgvector, on loopback, that lasts as long as the test's process.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./support.ts";

const BIN = process.env.POSTGRES_BIN ?? join(ROOT, ".tools/postgres/bin");

/** Options for a test that needs the server. Under CI it runs, and fails, without one. */
export const needsPostgres = {
  skip: !existsSync(BIN) && process.env.CI !== "true" && `no PostgreSQL at ${BIN}`,
};

/** PostgreSQL refuses to run as root. Under another name, root can still reach a private checkout. */
function program(name, ...args) {
  const disguise = process.getuid?.() === 0 ? ["unshare", "--map-user=65534", "--map-group=65534"] : [];
  const [first, ...rest] = [...disguise, join(BIN, name), ...args];
  return execFileSync(first, rest, { encoding: "utf8", stdio: "pipe" });
}

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Gives a function that makes a new database: its URL, and a way to run SQL in it. */
export async function startPostgres() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "ridgeprint-postgres-")), await freePort()];
  const data = join(folder, "data");
  program("initdb", "-D", data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  const settings = `-p ${port} -h 127.0.0.1 -k ${folder} -F`;
  program("pg_ctl", "start", "-D", data, "-l", join(folder, "log"), "-o", settings);
  process.on("exit", () => {
    program("pg_ctl", "stop", "-D", data, "-m", "immediate");
    rmSync(folder, { recursive: true });
  });
  const database = (name) => {
    const url = `postgresql://tester:secret@127.0.0.1:${port}/${name}`;
    return { url, sql: (text) => program("psql", url, "-XAtc", text).trim() };
  };
  let made = 0;
  return () => {
    database("postgres").sql(`CREATE DATABASE gallery${++made}`);
    return database(`gallery${made}`);
  };
}
