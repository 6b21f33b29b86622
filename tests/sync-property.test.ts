// Devices edit, stay offline, are cut off, restart and are lied to, at random. What they end with must obey the rules.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { startDevices } from "./sync-devices.ts";
import { flipped, framed, framesIn } from "./sync-relay.ts";

const SEEDS = Number(process.env.SYNC_SEEDS ?? 3);
const STEPS = 90;
const [DEVICES, IDS, FINGERS] = [
  ["a", "b", "c"],
  ["ann", "bob", "cy", "di", "ed", "flo"],
  ["left", "right"],
];

let devices;
before(async () => (devices = await startDevices()));

/** Repeatable whole numbers below a limit. */
function seeded(seed) {
  return (limit) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
}

/** Each spoils one exchange, and says what the call must then fail with, if it did any harm. */
function faults(below, earlier) {
  const lie = (change) => async (forward) => {
    const reply = await forward();
    const body = reply.status === 200 ? change(reply.body) : reply.body;
    return { reply: { ...reply, body }, harm: !body.equals(reply.body) && "lie" };
  };
  return [
    async () => ({ harm: "cut" }),
    async (forward) => (await forward(), { harm: "cut" }),
    async (forward) => {
      const reply = await forward();
      return reply.body.length
        ? { reply: { ...reply, cutAt: below(reply.body.length) }, harm: "cut" }
        : { reply };
    },
    lie((body) => flipped(body, below(body.length))),
    lie((body) => framed(framesIn(body).toReversed())),
    lie((body) =>
      framed([...framesIn(body).slice(0, -1), earlier[below(earlier.length)] ?? Buffer.alloc(9)]),
    ),
  ];
}

/**
 * What the rules allow, from who could have heard of which removal. A sync that fails may or may not have passed one
 * on, so each device has those that it `surely` knows and those that it `maybe` does.
 */
class Rules {
  enrolments = [];
  removals = [];
  known = Object.fromEntries(
    [...DEVICES, "server"].map((name) => [name, { surely: new Set(), maybe: new Set() }]),
  );

  enrol(device, key) {
    return this.enrolments.push({ key, ...structuredClone(this.known[device]) }) - 1;
  }

  remove(device, prefix) {
    for (const known of Object.values(this.known[device])) known.add(this.removals.length);
    this.removals.push(prefix);
  }

  sync(device, isComplete) {
    for (const kind of isComplete ? ["surely", "maybe"] : ["maybe"]) {
      const both = [...this.known[device][kind], ...this.known.server[kind]];
      for (const name of [device, "server"]) this.known[name][kind] = new Set(both);
    }
  }

  /** Whether an enrolment was made in knowledge of each of these `removals` that is about it. */
  outlives(mark, kind, removals) {
    const enrolment = this.enrolments[mark];
    return [...removals].every(
      (at) => !enrolment.key.startsWith(this.removals[at]) || enrolment[kind].has(at),
    );
  }

  checkNobodyIsBack(device, contents) {
    for (const [key, mark] of Object.entries(contents)) {
      assert.equal(this.enrolments[mark].key, key);
      assert.ok(this.outlives(mark, "maybe", this.known[device].surely), `${key} came back on ${device}`);
    }
  }

  checkNothingIsLost(contents) {
    for (const [mark, { key }] of this.enrolments.entries())
      if (this.outlives(mark, "surely", this.removals.keys()))
        assert.ok(contents[key] >= mark, `${key} lost ${mark}`);
  }
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`devices agree in the end, nobody removed is back and no enrolment is lost, with seed ${seed}`, async (t) => {
    const { page, relay } = devices;
    await devices.begin();
    const [below, rules, earlier, harms] = [seeded(seed * 7919), new Rules(), [], []];
    const pick = (list) => list[below(list.length)];
    const contentsOf = (device) => page.evaluate((device) => contents(window[device]), device);

    const sync = async (device, fault) => {
      let [countdown, harm] = [below(4), undefined];
      relay.meddle = async (_request, honestly) => {
        const forward = async () => {
          const reply = await honestly();
          if (reply.status === 200)
            earlier.push(...framesIn(reply.body).filter((frame) => frame.length > 100));
          return reply;
        };
        if (!fault || countdown-- !== 0) return forward();
        const spoiled = await fault(forward);
        harm = spoiled.harm;
        return spoiled.reply;
      };
      const outcome = await page.evaluate((device) => code(sync(window[device])), device);
      // A device that is joining cannot tell an altered header from a wrong passphrase or a later release.
      const allowed = { cut: /^server-unavailable$/, lie: /^(sync-tampered|wrong-key|sync-refused)$/ }[harm];
      assert.match(outcome, allowed ?? /^no failure$/);
      harms.push(harm);
      rules.sync(device, !harm);
    };

    for (let step = 0; step < STEPS; step++) {
      const [device, id, finger, action] = [pick(DEVICES), pick(IDS), pick(FINGERS), below(20)];
      await page.evaluate((step) => void (Date.now = () => 1.8e12 + step * 3_600_000), step);
      if (action < 8) {
        const mark = rules.enrol(device, `${id} ${finger}`);
        await page.evaluate(
          ([it, id, mark, finger]) => enrol(window[it], id, mark, { finger }),
          [device, id, mark, finger],
        );
      } else if (action < 11) {
        const options = action < 10 ? { finger } : {};
        const removed = await page.evaluate(
          ([it, ...args]) => window[it].remove(...args),
          [device, id, options],
        );
        const isGone = !Object.keys(await contentsOf(device)).some((key) => key.startsWith(id));
        if (removed) rules.remove(device, isGone ? id : `${id} ${finger}`);
      } else if (action < 12) {
        await page.evaluate(async (it) => void (window[it].close(), (window[it] = await device(it))), device);
      } else {
        await sync(device, action < 17 ? pick(faults(below, earlier)) : undefined);
      }
      rules.checkNobodyIsBack(device, await contentsOf(device));
    }

    for (const device of [...DEVICES, ...DEVICES]) await sync(device);
    const [first, ...others] = await Promise.all(DEVICES.map(contentsOf));
    assert.deepEqual(others, [first, first]);
    rules.checkNobodyIsBack("a", first);
    rules.checkNothingIsLost(first);
    const count = (harm) => harms.filter((each) => each === harm).length;
    t.diagnostic(
      `${count("cut")} cuts, ${count("lie")} lies, ${rules.removals.length} removals, ${Object.keys(first).length} fingers left`,
    );
  });
}
