// What the server does for sync, whatever the bytes that it is given mean.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needsPostgres, startPostgres } from "./postgres.ts";
import { serve, TOKEN } from "./service.ts";
import { scratch } from "./support.ts";
import { framed, framesIn } from "./sync-relay.ts";

const addresses = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
const upload = (commit, erased, ...records) =>
  framed([Buffer.alloc(20, commit), erased, ...records.map((it) => Buffer.from(it))]);

async function request({ url }, method, path, body, token = TOKEN) {
  const response = await fetch(`${url}/v1/sync/${path}`, {
    method,
    body,
    headers: { authorization: `Bearer ${token}` },
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  return response.status === 200 ? framesIn(bytes).map(String) : response.status;
}

test("a bad request is refused and stores nothing, and only a token that may sync is answered", async () => {
  const env = { RIDGEPRINT_SYNC_TOKEN: `${TOKEN}-sync`, RIDGEPRINT_KIOSK_TOKEN: `${TOKEN}-kiosk` };
  const server = await serve(join(scratch(), "staff.rpg"), { env });
  const good = upload("a", addresses(), "record");
  for (const [status, ...args] of [
    [400, "PUT", "staff/commits/0", good.subarray(0, -1)],
    [400, "PUT", "staff/commits/0", Buffer.alloc(0)],
    [400, "PUT", "staff/commits/0", upload("a", addresses(0, 0))],
    [400, "PUT", "staff/commits/0", upload("a", addresses(), ...Array(1001).fill(""))],
    [400, "PUT", "..%2Fstaff/commits/0", good],
    [400, "PUT", "staff/commits/-1", good],
    [400, "POST", "staff/records", addresses(1)],
    [409, "PUT", "staff/commits/1", good],
    [401, "PUT", "staff/commits/0", good, "another token"],
    [403, "PUT", "staff/commits/0", good, env.RIDGEPRINT_KIOSK_TOKEN],
  ])
    assert.equal(await request(server, ...args), status, args[1]);
  for (const from of [0, 2 ** 32 - 1])
    assert.deepEqual(await request(server, "GET", `staff/commits/${from}`), [""]);
  assert.equal(await request(server, "PUT", "staff/commits/0", good, env.RIDGEPRINT_SYNC_TOKEN), 204);
});

for (const [name, options, newStore] of [
  ["a file", {}, () => join(scratch(), "staff.rpg")],
  ["PostgreSQL", needsPostgres, async () => (await startPostgres())().url],
]) {
  test(
    `two servers on ${name} let one writer have each number, and a kill loses nothing`,
    options,
    async () => {
      const store = await newStore();
      const servers = [await serve(store), await serve(store)];
      const winners = [];
      for (let number = 0; number < 5; number++) {
        const erased = number === 4 ? addresses(1, 0) : addresses();
        const put = (writer, at) =>
          request(servers[at % 2], "PUT", `staff/commits/${number}`, upload(writer, erased, writer));
        const statuses = await Promise.all([..."abcd"].map(put));
        assert.deepEqual(statuses.toSorted(), [204, 409, 409, 409]);
        winners.push("abcd"[statuses.indexOf(204)]);
      }
      assert.equal(await request(servers[0], "PUT", "staff/commits/4", upload("e", addresses(2, 0))), 409);
      await Promise.all(servers.map((server) => server.stop("SIGKILL")));

      const server = await serve(store);
      const [tag, ...commits] = await request(server, "GET", "staff/commits/1");
      assert.deepEqual(
        [tag, ...commits],
        winners.map((writer, number) => writer.repeat(number ? 20 : 16)),
      );
      const records = await request(server, "POST", "staff/records", addresses(2, 0, 1, 0, 0, 0, 0, 1, 9, 0));
      assert.deepEqual(records, [winners[2], "", winners[0], "", ""]);
    },
  );
}

test("a server that was killed between a commit and its erasures finishes them as it starts", async () => {
  const store = join(scratch(), "staff.rpg");
  const [server, first] = [await serve(store), `${store}.sync/staff/0`];
  await request(server, "PUT", "staff/commits/0", upload("a", addresses(), "removed", "kept"));
  copyFileSync(first, `${store}.before`);
  await request(server, "PUT", "staff/commits/1", upload("b", addresses(0, 0)));
  await server.stop("SIGKILL");
  copyFileSync(`${store}.before`, first);
  await serve(store);
  assert.deepEqual(
    ["removed", "kept"].map((text) => readFileSync(first).includes(text)),
    [false, true],
  );
});
