// The service's defaults and limits, and its client in the npm package.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json as parsed } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createClient, createEngine } from "ridgeprint";
import { finger, impostor, probe, twin } from "./galleries.ts";
import { base64, serve, TOKEN } from "./service.ts";
import { COMMAND, json, refuses, scratch } from "./support.ts";

const [one, again, stranger] = json("extract", finger, probe, impostor, "-o", scratch()).map(({ template }) =>
  base64(template),
);
const newFile = () => join(scratch(), "gallery.rpg");
const [KIOSK, METRICS] = ["the-token-of-a-kiosk", "the-token-of-a-monitor"];

test("it does not start without a token, or with a kiosk's that is the main one", () => {
  for (const env of [
    {},
    { RIDGEPRINT_TOKEN: " " },
    { RIDGEPRINT_TOKEN: TOKEN, RIDGEPRINT_KIOSK_TOKEN: TOKEN },
  ]) {
    const store = newFile();
    const { status, stderr } = spawnSync(COMMAND, ["serve", store, "--port", "0"], { env, encoding: "utf8" });
    assert.deepEqual([status, /RIDGEPRINT_\w*TOKEN/.test(stderr), existsSync(store)], [2, true, false]);
  }
  refuses(["serve", newFile(), "--allow-origin", "*"], /one origin in full/);
});

test("every described call needs a token that allows it, and it listens on loopback", async () => {
  const env = { RIDGEPRINT_KIOSK_TOKEN: `another-kiosks-token,${KIOSK}`, RIDGEPRINT_METRICS_TOKEN: METRICS };
  const service = await serve(newFile(), { env });
  assert.match(service.url, /^http:\/\/127\.0\.0\.1:/);
  const { paths } = (await service.call("GET", "/openapi.json", undefined, { token: "" })).body;
  const allowed = async (token) => {
    const calls = [];
    for (const [path, methods] of Object.entries(paths)) {
      for (const method of Object.keys(methods).map((name) => name.toUpperCase())) {
        const { status } = await service.call(method, path.replace(/{\w+}/g, "1"), undefined, { token });
        if (![401, 403].includes(status)) calls.push(`${method} ${path}`);
      }
    }
    return calls.sort();
  };
  for (const token of ["", TOKEN.slice(0, -1)]) assert.deepEqual(await allowed(token), ["GET /health"]);
  assert.deepEqual(await allowed(METRICS), ["GET /health", "GET /metrics"]);
  assert.deepEqual(await allowed(KIOSK), [
    "GET /health",
    "GET /v1/model",
    "POST /v1/identify",
    "POST /v1/people/{id}/verify",
  ]);
  assert.ok((await allowed(TOKEN)).includes("PUT /v1/people/{id}"));
});

test("a kiosk can neither lower the threshold nor pass for another device", async () => {
  const [service, token] = [await serve(newFile(), { env: { RIDGEPRINT_KIOSK_TOKEN: KIOSK } }), KIOSK];
  await service.enroll("ann", [one]);
  assert.equal((await service.verify("ann", stranger, { threshold: 0.001 }, { token })).status, 403);
  assert.equal((await service.identify(stranger, { device: "new" }, { token })).status, 403);
  const statuses = [];
  for (let touch = 0; touch < 8; touch++) {
    const headers = { "x-forwarded-for": `192.0.2.${touch}` };
    statuses.push((await service.identify(stranger, {}, { token, headers })).status);
  }
  assert.ok(statuses.includes(429));
  assert.equal((await service.identify(again)).body[0].match, true);
});

test("only a named origin may read its replies", async () => {
  const permitted = async (service, origin) => {
    const headers = { origin, "access-control-request-method": "POST" };
    const replies = [
      await service.call("OPTIONS", "/v1/identify", undefined, { token: "", headers }),
      await service.identify(one, {}, { token: "wrong", headers }),
    ];
    return replies.map(({ headers }) => headers.get("access-control-allow-origin"));
  };
  const [origin, closed] = ["https://kiosk.example", await serve(newFile())];
  const open = await serve(newFile(), { args: ["--allow-origin", "https://Kiosk.example:443/"] });
  assert.deepEqual(await permitted(closed, origin), [null, null]);
  assert.deepEqual(await permitted(open, `${origin}.other.example`), [null, null]);
  assert.deepEqual(await permitted(open, origin), [origin, origin]);
});

test("a flood is limited for its own address, and a huge body is refused before it is sent", async () => {
  const service = await serve(newFile(), { args: ["--rate", "5", "--behind-proxy"] });
  const from = (address) =>
    service.call("GET", "/v1/people", undefined, { headers: { "x-forwarded-for": address } });
  const flood = await Promise.all(Array.from({ length: 60 }, (_, at) => from(`10.0.0.${at}, 192.0.2.1`)));
  assert.deepEqual(new Set(flood.map(({ body }) => body.code)), new Set([undefined, "rate-limited"]));
  assert.equal((await from("192.0.2.2")).status, 200);

  const headers = { authorization: `Bearer ${TOKEN}`, "content-length": 1e9 };
  const huge = request(`${service.url}/v1/identify`, { method: "POST", headers });
  huge.flushHeaders();
  const [response] = await once(huge, "response");
  assert.deepEqual([response.statusCode, (await parsed(response)).code], [413, "request-too-large"]);
  huge.destroy();
  assert.equal((await service.identify("A".repeat(40e6))).status, 413);
});

test("base64 is taken as programs write it, and neither logs nor metrics hold a print, a token or an id", async () => {
  const service = await serve(newFile());
  await service.enroll("confidential", [one]);
  const urlSafe = Buffer.from(again, "base64").toString("base64url");
  for (const print of [again.replace(/.{76}/g, "$&\r\n"), urlSafe, `data:image/png;base64,${base64(probe)}`])
    assert.equal((await service.verify("confidential", print)).body.match, true);
  await service.call("PUT", "/v1/people/confidential", { prints: one });
  await service.call("GET", "/confidential", undefined, { token: "confidential" });
  const metrics = (await service.call("GET", "/metrics")).body;
  assert.match(metrics, /^ridgeprint_people 1$/m);
  assert.match(metrics, /^ridgeprint_verdicts_total{call="verify",match="true"} 3$/m);
  await service.stop();
  for (const secret of ["confidential", TOKEN, one.slice(0, 20)])
    assert.ok(!(metrics + service.log()).includes(secret));
});

test("on SIGTERM it finishes the request under way, and exits 0", async () => {
  const store = newFile();
  const service = await serve(store);
  const headers = { authorization: `Bearer ${TOKEN}`, expect: "100-continue" };
  const slow = request(`${service.url}/v1/people/ann`, { method: "PUT", headers });
  await once(slow, "continue");
  const stopped = service.stop();
  while (await service.call("GET", "/health").catch(() => false)) await setTimeout(10);
  const [response] = await once(slow.end(JSON.stringify({ prints: [one] })), "response");
  assert.deepEqual([response.statusCode, await stopped, json("list", store).length], [200, 0, 1]);
});

test("the client makes each call, and fails with the server's codes", async () => {
  const service = await serve(newFile());
  const client = createClient({ url: `${service.url}/`, token: TOKEN });
  const engine = await createEngine({ model: await client.model() });
  const template = await engine.extract(readFileSync(probe));
  const ann = await client.enroll("a/n#n", [readFileSync(finger)], { finger: "right index" });
  assert.deepEqual(
    [await client.get("a/n#n"), await client.list(), await client.get("bo")],
    [ann, [ann], undefined],
  );
  assert.equal((await client.verify("a/n#n", template)).match, true);
  assert.equal((await client.identify(new Blob([readFileSync(probe)]), { top: 1 }))[0].id, "a/n#n");
  await assert.rejects(client.enroll("bo", [template]), { code: "duplicate-finger", id: "a/n#n" });
  await assert.rejects(client.enroll("a/n#n", [base64(twin)], { finger: "right index" }), {
    code: "duplicate-id",
  });
  await assert.rejects(client.remove("a/n#n", { finger: ".." }), { code: "invalid-id" });
  await assert.rejects(client.list({ signal: AbortSignal.abort() }), { code: "aborted" });
  await assert.rejects(createClient({ url: service.url, token: "wrong" }).list(), { code: "unauthorized" });
  assert.deepEqual(
    [await client.remove("a/n#n", { finger: "right index" }), await client.remove("a/n#n")],
    [true, false],
  );
  await service.stop();
  await assert.rejects(client.list(), { code: "server-unavailable" });
  await engine.dispose();
});
