// What the service does with people, on a file and on PostgreSQL.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { checked, crowd, finger, heldIndex, impostor, probe, twin } from "./galleries.ts";
import { needsPostgres, startPostgres } from "./postgres.ts";
import { base64, serve } from "./service.ts";
import { json, pgm, ROOT, scratch } from "./support.ts";

const [one, again, other, stranger] = json("extract", finger, probe, twin, impostor, "-o", scratch()).map(
  ({ template }) => base64(template),
);
const newFile = () => join(scratch(), "gallery.rpg");
const refusal = ({ status, body }) => [status, body.code];
const ids = async (service) => (await service.call("GET", "/v1/people")).body.people.map(({ id }) => id);

/** Enrols from four clients until `interrupt` has run, and gives the ids that were acknowledged. */
async function acknowledgedAround(service, interrupt) {
  const acknowledged = [];
  let isOver = false;
  const client = async (name) => {
    for (let serial = 0; !isOver; serial++) {
      const reply = await service
        .enroll(name + serial, [one], { allowDuplicate: true })
        .catch(() => undefined);
      if (reply?.status === 200) acknowledged.push(name + serial);
    }
  };
  const clients = ["a", "b", "c", "d"].map(client);
  while (acknowledged.length < 30) await setTimeout(2);
  await interrupt().finally(() => (isOver = true));
  await Promise.all(clients);
  return acknowledged;
}

async function holdsAll(store, acknowledged) {
  const held = await ids(await serve(store));
  assert.deepEqual(
    acknowledged.filter((id) => !held.includes(id)),
    [],
  );
  assert.equal(checked(store).status, 0);
}

function behavesAsAService(newStore) {
  test("enrols, verifies, identifies, lists and removes, with the verdicts of compare", async () => {
    const [service, id] = [await serve(newStore()), "O'Neil/李 %2F?"];
    assert.deepEqual((await service.identify(again)).body, []);
    assert.equal((await service.enroll(id, [base64(finger)])).status, 200);
    await service.enroll("twin", [other]);
    const verdict = json("compare", finger, probe);
    for (const print of [again, base64(probe)])
      assert.deepEqual((await service.verify(id, print)).body, verdict);
    const [best, second] = (await service.identify(again)).body;
    assert.deepEqual([best, second.id, second.match], [{ id, ...verdict }, "twin", false]);

    const first = (await service.call("GET", "/v1/people?limit=1")).body;
    const rest = (await service.call("GET", `/v1/people?after=${encodeURIComponent(first.next)}`)).body;
    assert.deepEqual([first.people[0].id, rest.people.map(({ id }) => id), rest.next], [id, ["twin"], null]);
    for (const removed of [true, false])
      assert.deepEqual((await service.call("DELETE", `/v1/people/${encodeURIComponent(id)}`)).body, {
        removed,
      });
    assert.deepEqual(refusal(await service.verify(id, again)), [404, "unknown-id"]);
    assert.equal(await service.stop(), 0);
  });

  test("adds and removes fingers singly, and refuses another person's", async () => {
    const service = await serve(newStore());
    await service.enroll("ann", [one, again], { finger: "right-index" });
    const { fingers } = (await service.enroll("ann", [stranger], { finger: "left-thumb" })).body;
    assert.deepEqual(
      fingers.map(({ name, touches }) => [name, touches]),
      [
        ["right-index", 2],
        ["left-thumb", 1],
      ],
    );
    const duplicate = await service.enroll("bo", [stranger]);
    assert.deepEqual([...refusal(duplicate), duplicate.body.id], [409, "duplicate-finger", "ann"]);
    const kept = await service.enroll("ann", [other], { finger: "left-thumb", replace: false });
    assert.deepEqual(refusal(kept), [409, "duplicate-id"]);
    assert.equal((await service.verify("ann", stranger)).body.match, true);

    await service.call("DELETE", "/v1/people/ann/fingers/left-thumb");
    const verdicts = [await service.verify("ann", stranger), await service.verify("ann", one)];
    assert.deepEqual(
      verdicts.map(({ body }) => body.match),
      [false, true],
    );
    assert.equal((await service.enroll("bo", [stranger])).status, 200);
    assert.equal((await service.enroll("cy", [stranger], { allowDuplicate: true })).status, 200);
    await service.call("DELETE", "/v1/people/ann/fingers/right-index");
    assert.deepEqual(await ids(service), ["bo", "cy"]);
  });

  test("lets one of many simultaneous enrolments of a finger succeed, across two copies, and loses no other", async () => {
    const store = newStore();
    const copies = await Promise.all([serve(store), serve(store)]);
    for (let round = 0; round < 5; round++) {
      const racing = Array.from({ length: 12 }, (_, at) =>
        copies[at % 2].enroll(`rival${at}`, [at % 3 ? one : again]),
      );
      const replies = await Promise.all(racing);
      const [winner, ...more] = replies.filter(({ status }) => status === 200).map(({ body }) => body.id);
      assert.deepEqual([more, [...new Set(replies.map(({ body }) => body.id))]], [[], [winner]]);
      await copies[0].call("DELETE", `/v1/people/${winner}`);
    }
    const fingers = Array.from({ length: 11 }, (_, at) =>
      copies[at % 2].enroll("ann", [one], { finger: `f${at}` }),
    );
    assert.deepEqual(
      (await Promise.all(fingers)).map(refusal).filter(([status]) => status !== 200),
      [[409, "too-many-fingers"]],
    );
    assert.equal((await copies[1].call("GET", "/v1/people/ann")).body.fingers.length, 10);
  });

  test("gives overlapping attempts no more than five failures, and punishes no bystander", async () => {
    const service = await serve(newStore());
    await service.enroll("ann", [one]);
    const touches = [];
    for (let touch = 0; touch < 8; touch++) touches.push((await service.identify(stranger)).status);
    assert.deepEqual([touches.slice(0, 5), touches.includes(429)], [Array(5).fill(200), true]);
    assert.equal((await service.verify("ann", again)).body.match, true);
    assert.equal((await service.identify(again, { device: "the other door" })).body[0].match, true);

    const attempts = await Promise.all(Array.from({ length: 20 }, () => service.verify("ann", stranger)));
    assert.equal(attempts.filter(({ status }) => status === 200).length, 5);
    for (const waiting of [
      await service.verify("ann", again),
      await service.identify(again, { device: "a third" }),
    ]) {
      assert.deepEqual(refusal(waiting), [429, "throttled"]);
      assert.equal(Number(waiting.headers.get("retry-after")), Math.ceil(waiting.body.retryAfterMs / 1000));
    }
    await service.enroll("ann", [one]);
    assert.equal((await service.verify("ann", again)).body.match, true);
  });

  test("names what is wrong with a request, and stores nothing of it", async () => {
    const service = await serve(newStore());
    const blank = pgm(() => 1).toString("base64");
    for (const [id, body, expected] of [
      ["ann", "{", [400, "invalid-argument"]],
      ["ann", { prints: [] }, [400, "invalid-argument"]],
      ["ann", { prints: [one], fingre: "thumb" }, [400, "invalid-argument"]],
      ["ann", { prints: [one], finger: "" }, [400, "invalid-argument"]],
      ["ann", { prints: ["not base64!"] }, [400, "invalid-argument", 0]],
      ["ann", { prints: [one, blank] }, [422, "blank-image", 1]],
      ["ann", { prints: [one, stranger, again] }, [422, "different-fingers", 1]],
      ["ann", { prints: [base64(join(ROOT, "tests/fixtures/template.rpt"))] }, [422, "model-mismatch", 0]],
      ["x".repeat(256), { prints: [one] }, [400, "invalid-id"]],
      ["%ff", { prints: [one] }, [400, "invalid-argument"]],
    ]) {
      const reply = await service.call("PUT", `/v1/people/${id}`, body);
      assert.deepEqual([...refusal(reply), reply.body.touch], [expected[0], expected[1], expected[2]]);
    }
    assert.deepEqual([await ids(service), (await service.verify("a\0", one)).status], [[], 404]);
  });

  test("extracts images with the gallery's own model, and hands it out", async () => {
    const [store, model] = [newStore(), join(ROOT, "tests/fixtures/model.safetensors")];
    json("index", store, finger, "--model", model);
    const service = await serve(store);
    assert.deepEqual(
      (await service.verify("1_1", base64(probe))).body,
      json("compare", finger, probe, "--model", model),
    );
    assert.ok((await service.call("GET", "/v1/model")).body.includes("calibration"));
  });

  test("sees what the command changes while it runs", async () => {
    const store = newStore();
    const service = await serve(store);
    await service.enroll("ann", [one]);
    json("enroll", store, "bo", twin);
    json("remove", store, "ann");
    assert.deepEqual([await ids(service), (await service.enroll("cy", [other])).body.id], [["bo"], "bo"]);
  });

  test("loses nothing that it acknowledged when it is killed", async () => {
    const store = newStore();
    const service = await serve(store);
    await holdsAll(store, await acknowledgedAround(service, () => service.stop("SIGKILL")));
  });
}

describe("the service on a file", () => {
  behavesAsAService(newFile);

  test("refuses changes while the disk is full, goes on verifying, and loses nothing", async () => {
    const store = newFile();
    json("index", store, twin);
    const limit = `trap '' XFSZ; ulimit -f ${Math.ceil(statSync(store).size / 1024) + 50}; exec "$@"`;
    const [service, acknowledged] = [await serve(store, { through: ["bash", "-c", limit, "-"] }), []];
    let reply;
    while (
      (reply = await service.enroll(`p${acknowledged.length}`, [one], { allowDuplicate: true })).status ===
      200
    )
      acknowledged.push(reply.body.id);
    assert.deepEqual(refusal(reply), [503, "storage-failed"]);
    assert.equal((await service.enroll("p0", [stranger], { finger: "more" })).status, 503);
    assert.equal((await service.verify("p0", again)).body.match, true);
    await service.call("DELETE", "/v1/people/2_1");
    assert.equal((await service.enroll("late", [other])).status, 200);
    await holdsAll(store, [...acknowledged, "late"]);
  });

  test("goes on verifying while an index has the file, and enrols after it", async () => {
    const store = newFile();
    json("index", store, finger);
    const release = await heldIndex(store, join(scratch(), "slow.rpt"));
    const service = await serve(store);
    const enrolling = service.enroll("twin", [other]);
    assert.equal((await service.verify("1_1", again)).body.match, true);
    await release();
    assert.deepEqual([(await enrolling).status, await ids(service)], [200, ["1_1", "slow", "twin"]]);
  });
});

describe("the service on PostgreSQL", needsPostgres, () => {
  let newDatabase;
  before(async () => (newDatabase = await startPostgres()));
  behavesAsAService(() => newDatabase().url);

  test("shares the counts of failures between copies", async () => {
    const { url } = newDatabase();
    const copies = [await serve(url), await serve(url)];
    await copies[0].enroll("ann", [one]);
    for (let attempt = 0; attempt < 5; attempt++) await copies[attempt % 2].verify("ann", stranger);
    assert.equal((await copies[1].verify("ann", again)).status, 429);
  });

  test("enrols other fingers while one enrolment is stuck, and the same finger only after it", async () => {
    const { url, sql, session } = newDatabase();
    const service = await serve(url);
    await service.enroll("ann", [other]);
    const release = await session("BEGIN; SELECT FROM ridgeprint_prints WHERE id = 'ann' FOR UPDATE");
    const stuck = service.enroll("ann", [one], { finger: "second" });
    while (sql("SELECT count(*) FROM ridgeprint_claims") === "0") await setTimeout(10);
    const rival = service.enroll("cy", [again]);
    assert.equal((await service.enroll("bo", [stranger])).status, 200);
    await release();
    assert.deepEqual([(await stuck).status, (await rival).body.id], [200, "ann"]);
    assert.equal(sql("SELECT count(*) FROM ridgeprint_claims"), "0");
  });

  test("is unhealthy while the database is down, recovers by itself, and loses nothing", async () => {
    const { url, crash, restart } = newDatabase();
    const service = await serve(url);
    const acknowledged = await acknowledgedAround(service, async () => {
      crash();
      assert.equal((await service.call("GET", "/health")).status, 503);
      restart();
    });
    assert.equal((await service.enroll("late", [other])).status, 200);
    assert.equal((await service.identify(other)).body[0].id, "late");
    assert.doesNotMatch(service.log(), /secret/);
    await holdsAll(url, acknowledged);
  });

  test("migrates the first release's tables, for their owner and for those who may change them", async () => {
    const { url, sql } = newDatabase();
    sql(gunzipSync(readFileSync(join(ROOT, "tests/fixtures/postgres.sql.gz"))));
    sql("CREATE ROLE app LOGIN; GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA public TO app");
    const asApp = url.replace("tester", "app");
    await assert.rejects(serve(asApp), /only their owner can migrate/);
    const before = json("search", url, probe);
    await (await serve(url)).stop();
    const service = await serve(asApp);
    assert.deepEqual((await service.identify(base64(probe))).body, before);
    const { fingers } = (await service.enroll("1_1", [base64(probe)], { finger: "again" })).body;
    assert.deepEqual([fingers.map(({ name }) => name), checked(url).status], [["default", "again"], 0]);
  });

  test("finds what other programs commit, however late, and never those whom they removed", async () => {
    const { url, sql, session } = newDatabase();
    json("index", url, twin, crowd("other", 80));
    const service = await serve(url, { args: ["--no-throttle"] });
    const found = async (print) => (await service.identify(print, { top: 100 })).body.map(({ id }) => id);
    const bytes = Buffer.from(one, "base64");
    const embedding = Array.from(new Int8Array(bytes.subarray(60, 572)), (value) => value / 1000);
    const values = `'late', '${JSON.stringify(embedding)}', '\\x${bytes.toString("hex")}'`;
    const end = await session(
      `BEGIN; INSERT INTO ridgeprint_prints (id, embedding, template) VALUES (${values})`,
    );
    json("index", url, probe);
    assert.deepEqual(
      (await found(one)).filter((id) => ["late", "1_2"].includes(id)),
      ["1_2"],
    );
    await end("COMMIT");
    assert.deepEqual((await found(one)).slice(0, 2), ["late", "1_2"]);

    sql("DELETE FROM ridgeprint_prints WHERE id LIKE 'other%'");
    assert.equal((await service.identify(stranger)).body.length, 3);
    assert.equal((await service.enroll("bo", [stranger])).status, 200);
  });
});
