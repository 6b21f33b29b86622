// A real PostgreSQL with pgvector, on loopback, that lasts as long as the test's process.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT, scratch } from "./support.ts";

const BIN = process.env.POSTGRES_BIN ?? join(ROOT, ".tools/postgres/bin");

/** Options for a test that needs the server. Under CI it runs, and fails, without one. */
export const needsPostgres = {
  skip: !existsSync(BIN) && process.env.CI !== "true" && `no PostgreSQL at ${BIN}`,
};

/** PostgreSQL refuses to run as root. Under another name, root can still reach a private checkout. */
function program(name, args, input) {
  const disguise = process.getuid?.() === 0 ? ["unshare", "--map-user=65534", "--map-group=65534"] : [];
  const [first, ...rest] = [...disguise, join(BIN, name), ...args];
  return execFileSync(first, rest, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26, input });
}

export const sqlAt = (url, text) => program("psql", [url, "-XAtq", "-v", "ON_ERROR_STOP=1"], text).trim();

/** Runs `text` in a session that stays open. Gives a function that ends it, after any last statement. */
async function session(url, text) {
  const psql = spawn(join(BIN, "psql"), [url, "-XAtq"]);
  psql.stdin.write(`${text}; SELECT 'done';\n`);
  await once(psql.stdout, "data");
  return (last = "") => (psql.stdin.end(last), once(psql, "exit"));
}

/** The paths of a new key and its certificate for `name`, signed by `authority` or else by itself. */
export function certified(name, authority) {
  const [key, certificate] = ["key.pem", "certificate.pem"].map((file) => join(scratch(), file));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" ");
  const subject = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=DNS:${name}`];
  const issuer = authority
    ? ["-CA", authority.certificate, "-CAkey", authority.key, "-addext", "basicConstraints=CA:FALSE"]
    : [];
  execFileSync("openssl", [...request, ...subject, ...issuer, "-keyout", key, "-out", certificate], {
    stdio: "pipe",
  });
  return { key, certificate };
}

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/**
 * Gives a function that makes a new database: its URL, and a way to run SQL in it. `tls` has the paths of the server's
 * `key` and `certificate` and of its clients' `authority`, and `access` the lines of pg_hba.conf.
 */
export async function startPostgres({ tls, access } = {}) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "ridgeprint-postgres-")), await freePort()];
  const data = join(folder, "data");
  program("initdb", ["-D", data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]);
  if (access) writeFileSync(join(data, "pg_hba.conf"), access.join("\n"));
  const secure =
    tls &&
    `-l -c ssl_key_file=${tls.key} -c ssl_cert_file=${tls.certificate} -c ssl_ca_file=${tls.authority ?? ""}`;
  const settings = `-p ${port} -h 127.0.0.1 -k ${folder} -F ${secure ?? ""}`;
  const restart = () => program("pg_ctl", ["start", "-D", data, "-l", join(folder, "log"), "-o", settings]);
  const crash = () => program("pg_ctl", ["stop", "-D", data, "-m", "immediate"]);
  restart();
  process.on("exit", () => {
    crash();
    rmSync(folder, { recursive: true });
  });
  const database = (name) => {
    const url = `postgresql://tester:secret@127.0.0.1:${port}/${name}`;
    return {
      url,
      folder,
      port,
      name,
      crash,
      restart,
      sql: (text) => sqlAt(url, text),
      session: (text) => session(url, text),
    };
  };
  let made = 0;
  return () => {
    database("postgres").sql(`CREATE DATABASE gallery${++made}`);
    return database(`gallery${made}`);
  };
}
