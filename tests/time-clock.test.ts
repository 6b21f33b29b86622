// The guide to a time clock, followed as it is written.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { launch, serve } from "./chromium.ts";
import { COMMAND, example, ROOT, sample, scratch } from "./support.ts";

const GUIDE = "docs/time-clock.md";

test("two sites share an enrolment, refuse a duplicate, and learn of a removal after an outage", async (t) => {
  const folder = scratch();
  const [browser, files] = await Promise.all([launch(), serve(folder)]);
  const kiosk = files.url.replace("127.0.0.1", "localhost").slice(0, -1);
  const script = example(GUIDE, "sh").replace("8080", "0").replace("http://localhost:8000", kiosk);
  const env = { ...process.env, PATH: `${dirname(COMMAND)}:${process.env.PATH}` };
  const shell = spawn("sh", ["-e", "-c", script], {
    cwd: scratch(),
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => Promise.all([process.kill(-shell.pid), browser.close(), files.close()]));
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const [token, url] = [await lines.next(), await lines.next()].map(({ value }) => value.split(" ").at(-1));
  cpSync(join(ROOT, "wasm-sdk/dist"), join(folder, "node_modules/ridgeprint/dist"), { recursive: true });
  writeFileSync(join(folder, "index.html"), example(GUIDE, "html").replace("http://127.0.0.1:8080", url));

  const openSite = async () => {
    const page = await (await browser.newContext()).newPage();
    await page.clock.install();
    await page.goto(kiosk);
    await page.getByLabel("Token").fill(token);
    await page.getByLabel("Passphrase").fill("a long passphrase of my choice");
    await page.getByRole("button", { name: "Connect" }).click();
    await page.getByText("In step with the other site.").waitFor();
    return page;
  };
  const enrol = async (page, name, print) => {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Touches").setInputFiles(sample(print));
    await page.getByRole("button", { name: "Enrol" }).click();
  };
  const clockIn = async (page, print, answer) => {
    await page.getByLabel("Clock in").setInputFiles(sample(print));
    await page.getByText(answer).waitFor();
  };
  /** Lets the half minute pass that follows what `act` sends. */
  const afterSending = async (from, act, to) => {
    await Promise.all([from.waitForResponse((response) => response.request().method() === "PUT"), act()]);
    await to.clock.fastForward(30_000);
  };

  const [first, second] = [await openSite(), await openSite()];
  const ann = second.getByRole("listitem").filter({ hasText: "Ann" });
  await afterSending(first, () => enrol(first, "Ann", "1_1"), second);
  await ann.waitFor();
  await clockIn(second, "1_2", "Hello, Ann.");
  await clockIn(second, "3_1", "Not recognised.");
  await enrol(second, "Bob", "1_2");
  await second.getByText('already enrolled as "Ann"').waitFor();

  await second.context().setOffline(true);
  await afterSending(first, () => first.getByRole("button", { name: "Remove" }).click(), second);
  await second.getByText("Not in step").waitFor();
  await clockIn(second, "1_2", "Hello, Ann.");
  await second.context().setOffline(false);
  await second.clock.fastForward(30_000);
  await ann.waitFor({ state: "detached" });
  await clockIn(second, "1_2", "Not recognised.");
  assert.match(await second.locator("#punches").textContent(), /^(\S+ Ann\n){2}$/);
});
