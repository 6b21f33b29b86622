// The packed tarball, installed outside the checkout as a user would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { launch, serve } from "./chromium.ts";
import { json, ROOT, sample, scratch } from "./support.ts";

const app = scratch();
const inApp = (command, ...args) =>
  execFileSync(command, args, { cwd: app, encoding: "utf8", timeout: 120_000 });

/** The first block of this language in the SDK's manual. */
function example(language) {
  return readFileSync(join(ROOT, "docs/sdk.md"), "utf8").split(`\`\`\`${language}\n`)[1].split("```")[0];
}

before(() => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "wasm-sdk/package.json"), "utf8"));
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  inApp("npm", "install", "--offline", join(ROOT, `dist/ridgeprint-${version}.tgz`));
  copyFileSync(sample("1_1"), join(app, "first.png"));
  copyFileSync(sample("1_2"), join(app, "second.png"));
});

test("the manual's Node example gives the command's verdict, and lets the process end", () => {
  writeFileSync(join(app, "main.js"), example("ts"));
  const { score } = json("compare", sample("1_1"), sample("1_2"));
  const [match, printed] = inApp("node", "main.js").split(" ");
  assert.equal(match, "true");
  assert.ok(Math.abs(printed - score) < 2);
});

test("the types accept that example and reject a misuse", () => {
  const types = ["--typeRoots", join(ROOT, "node_modules/@types"), "--types", "node"];
  const check = (source) => {
    writeFileSync(join(app, "main.ts"), source);
    return inApp(
      join(ROOT, "node_modules/.bin/tsc"),
      "--noEmit",
      "--strict",
      "--module",
      "nodenext",
      ...types,
      "main.ts",
    );
  };
  check(example("ts"));
  assert.throws(
    () => check(`${example("ts")}await engine.compare(a, "b");`),
    ({ stdout }) => /not assignable to parameter of type 'Template'/.test(stdout),
  );
});

test("the manual's page works with no bundler", async (t) => {
  writeFileSync(join(app, "index.html"), example("html"));
  const [browser, server] = await Promise.all([launch(), serve(app)]);
  t.after(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.locator("input").setInputFiles([sample("1_1"), sample("1_2")]);
  assert.equal(await page.locator("output:not(:empty)").textContent(), "Same finger");
});
