import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { behavesAsAGallery, checked, crowd, finger, impostor, probe, twin } from "./galleries.ts";
import { needsPostgres, certified, sqlAt, startPostgres } from "./postgres.ts";
import { COMMAND, json, near, refuses, ROOT, run, scratch } from "./support.ts";

const ids = (gallery) => json("search", gallery, probe).map(({ id }) => id);
const inSchema = (url, path) => `${url}?options=${encodeURIComponent(`-csearch_path=${path}`)}`;

function changeModel(url, edit) {
  const bytes = Buffer.from(sqlAt(url, "SELECT encode(model, 'hex') FROM ridgeprint_gallery"), "hex");
  edit(bytes);
  sqlAt(url, `UPDATE ridgeprint_gallery SET model = '\\x${bytes.toString("hex")}'`);
}

describe("a gallery in PostgreSQL", needsPostgres, () => {
  let newDatabase;
  before(async () => (newDatabase = await startPostgres()));
  behavesAsAGallery({
    newGallery: () => newDatabase().url,
    exists: (url) => sqlAt(url, "SELECT to_regclass('ridgeprint_gallery')") !== "",
    damageEntry: (url, id) =>
      sqlAt(
        url,
        `UPDATE ridgeprint_prints SET template = set_bit(template, 9000, 1 - get_bit(template, 9000)) WHERE id = '${id}'`,
      ),
    changeModel,
  });

  test("finds a row that an app inserted as the manual shows, with or without an index", () => {
    const { url, sql } = newDatabase();
    json("index", url, twin, crowd("other", 60));
    const bytes = readFileSync(json("extract", finger, "-o", scratch())[0].template);
    const embedding = Array.from(new Int8Array(bytes.subarray(60, 572)), (value) => value / 1000);
    const [index, insert] = readFileSync(join(ROOT, "docs/search.md"), "utf8").match(
      /^(INSERT|CREATE INDEX)[^;]*/gm,
    );
    const values = `'app', '${JSON.stringify(embedding)}', '\\x${bytes.toString("hex")}'`;
    sql(`PREPARE enrol AS ${insert}; EXECUTE enrol(${values})`);
    const hits = json("search", url, probe, "--top", 1);
    assert.deepEqual(hits, [{ id: "app", ...json("compare", finger, probe) }]);
    assert.equal(checked(url).status, 0);
    sql(`${index}; ALTER ROLE tester SET enable_seqscan = off`);
    assert.deepEqual(json("search", url, probe, "--top", 1), hits);
  });

  test("says what is wrong, and never repeats the password", () => {
    const { url, sql } = newDatabase();
    refuses(["search", url, probe], /holds no gallery/);
    refuses(["search", `${url}?sslmode=require`, probe], /TLS/);
    refuses(["search", `${url}_absent`, probe], /does not exist/, /^(?![^]*secret)/);
    json("index", url, finger);
    sql("UPDATE ridgeprint_gallery SET format_version = 3");
    refuses(["search", url, probe], /format version 3; upgrade/);
  });

  test("has an embedding that is not its template's found and rebuilt", () => {
    const { url, sql } = newDatabase();
    json("index", url, finger, twin);
    sql(
      "UPDATE ridgeprint_prints SET embedding = (SELECT embedding FROM ridgeprint_prints WHERE id = '2_1')",
    );
    assert.deepEqual(checked(url, "--repair"), { status: 0, entries: 2, damaged: [], repaired: ["1_1"] });
  });

  for (const withPublic of [true, false]) {
    test(`is apart from those of other schemas, ${withPublic ? "beside one in public" : "in a new database"}`, () => {
      const { url, sql } = newDatabase();
      if (withPublic) json("index", url, impostor);
      sql("CREATE SCHEMA staff");
      const [staff, visitors] = ["Staff,public", '"Our;""visitors"",",public'].map((path) =>
        inSchema(url, path),
      );
      for (const gallery of [staff, visitors]) refuses(["search", gallery, probe], /holds no gallery/);
      json("index", staff, twin);
      json("index", visitors, finger);
      assert.equal(run("remove", staff, "1_1", "3_1").status, 2);
      assert.deepEqual([ids(staff), ids(inSchema(url, "staff")), ids(visitors)], [["2_1"], ["2_1"], ["1_1"]]);
      if (withPublic) assert.deepEqual(ids(url), ["3_1"]);
      else refuses(["search", url, probe], /holds no gallery/);
    });
  }

  test("is refused in a schema that the user may not make or use, and is not made elsewhere", () => {
    const { url, sql } = newDatabase();
    sql(
      "CREATE EXTENSION vector; CREATE ROLE clerk LOGIN; CREATE SCHEMA closed; GRANT ALL ON SCHEMA public TO clerk",
    );
    for (const path of ["absent,public", "closed,public"])
      refuses(["index", inSchema(url.replace("tester", "clerk"), path), finger], /permission denied/);
    assert.equal(sql("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'ridgeprint%'"), "0");
  });

  describe("that the first release made", () => {
    function released() {
      const database = newDatabase();
      database.sql(gunzipSync(readFileSync(join(ROOT, "tests/fixtures/postgres.sql.gz"))));
      return database;
    }

    test("opens whole, and its first change gives its model a checksum", () => {
      const { url } = released();
      const [best] = json("search", url, join(ROOT, "tests/fixtures/templates/1_2.rpt"));
      near(best.score, 182.606, 0.01);
      assert.deepEqual([ids(url), checked(url).status], [["1_1", "2_1", "3_1"], 0]);
      assert.equal(json("remove", url, "3_1").entries, 2);
      assert.equal(json("index", url, impostor).entries, 3);
      changeModel(url, (bytes) => (bytes[bytes.indexOf("51.0]]")] ^= 2));
      refuses(["search", url, probe], /is damaged/);
    });

    test("is changed by a user who may not alter its tables", () => {
      const { url, sql } = released();
      sql("CREATE ROLE kiosk LOGIN; GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA public TO kiosk");
      assert.equal(json("remove", url.replace("tester", "kiosk"), "3_1").entries, 2);
    });

    test("loses no entry to a repair when it is the model's weights that are damaged", () => {
      const { url } = released();
      changeModel(url, (bytes) => (bytes[500_000] ^= 2));
      assert.deepEqual(checked(url, "--repair"), { status: 1, entries: 3, damaged: [null], repaired: [] });
    });
  });
});

describe("a database's address", needsPostgres, () => {
  const PASSWORD = "hunter2:/@ x";
  const [authority, unrelated] = [certified("authority"), certified("unrelated")];
  const [server, client] = [certified("localhost", authority), certified("badge", authority)];
  let database, folder, port, name;

  before(async () => {
    const access = [
      "local all all trust",
      "host all tester 127.0.0.1/32 trust",
      "hostssl all badge 127.0.0.1/32 cert",
      "hostssl all app 127.0.0.1/32 scram-sha-256",
    ];
    database = (await startPostgres({ tls: { ...server, authority: authority.certificate }, access }))();
    ({ folder, port, name } = database);
    database.sql(`CREATE ROLE app SUPERUSER LOGIN PASSWORD '${PASSWORD}'; CREATE ROLE badge SUPERUSER LOGIN`);
    json("index", database.url, finger);
  });

  const url = (host, query = "") =>
    `postgresql://app:${encodeURIComponent(PASSWORD)}@${host}:${port}/${name}?${query}`;

  /** The best id, or the message. No attempt may show the password, or make a file. */
  function attempt(address, env = {}) {
    const cwd = scratch();
    const options = { cwd, env: { HOME: cwd, ...env }, encoding: "utf8" };
    const { stderr } = spawnSync(COMMAND, ["index", address, finger], options);
    const { stdout } = spawnSync(COMMAND, ["search", address, probe, "--json"], options);
    assert.deepEqual([readdirSync(cwd), stderr.includes("hunter")], [[], false], stderr);
    return stderr || JSON.parse(stdout)[0].id;
  }

  test("works in each form that psql takes", () => {
    const passfile = join(scratch(), "pgpass");
    writeFileSync(passfile, `other:*:*:*:wrong\n*:${port}:*:app:${PASSWORD.replace(":", "\\:")}\n`, {
      mode: 0o600,
    });
    const roots = `sslrootcert=${authority.certificate}`;
    const variables = { PGHOST: "localhost", PGPORT: port, PGUSER: "app", PGDATABASE: name };
    for (const [address, env] of [
      [url("localhost")],
      [url("localhost", `sslmode=verify-full&${roots}`)],
      [url("127.0.0.1", `sslmode=verify-ca&${roots}`)],
      [url("localhost", "sslmode=require"), { SSL_CERT_FILE: authority.certificate }],
      [url("localhost").replace("postgresql", "postgresql+psycopg")],
      [`host=localhost port=${port} dbname=${name} user=app password='${PASSWORD}'`],
      [
        `postgresql://badge@localhost:${port}/${name}?${roots}&sslcert=${client.certificate}&sslkey=${client.key}`,
      ],
      [`postgresql:///${name}`, { PGHOST: folder, PGPORT: port, PGUSER: "app" }],
      ["postgresql://", { ...variables, PGPASSFILE: passfile }],
      [
        "postgresql://",
        {
          ...variables,
          PGPASSWORD: PASSWORD,
          PGSSLMODE: "verify-full",
          PGSSLROOTCERT: authority.certificate,
        },
      ],
    ])
      assert.equal(attempt(address, env), "1_1", address);
  });

  test("is refused with its cause where the server cannot prove itself, or the address is wrong", () => {
    for (const [address, cause] of [
      [url("localhost", "sslmode=verify-full"), /UnknownIssuer.*sslrootcert/],
      [url("localhost", `sslmode=verify-ca&sslrootcert=${unrelated.certificate}`), /UnknownIssuer/],
      [url("127.0.0.1", `sslmode=verify-full&sslrootcert=${authority.certificate}`), /not valid for name/],
      [url("localhost", "sslmode=verify-full&sslrootcert=absent.pem"), /absent.pem/],
      [url("localhost", "sslmode=disable"), /no encryption/],
      [url("localhost", "password=hunter3"), /password authentication failed/],
      [url("localhost").replace("postgresql", "mysql"), /must start with postgresql/],
      ["Host=localhost;Password=hunter2", /has a setting that is none of/],
    ])
      assert.match(attempt(address), cause);
  });

  test("may name a self-signed server's own certificate as its root", async () => {
    const [own, lookalike] = [certified("localhost"), certified("localhost")];
    const { url } = (await startPostgres({ tls: own }))();
    const trusting = ({ certificate }) =>
      `${url.replace("127.0.0.1", "localhost")}?sslmode=verify-full&sslrootcert=${certificate}`;
    assert.equal(attempt(trusting(own)), "1_1");
    assert.match(attempt(trusting(lookalike)), /invalid peer certificate/);
  });
});
