// What the packages must carry, and must not, before they are published.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { notices } from "../packaging/licences.ts";
import { App } from "./package-app.ts";
import { example, ROOT, scratch } from "./support.ts";

const shell = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

test("the npm package has a README and every notice, and no path of its builder's", () => {
  const app = new App();
  app.install();
  const read = (name) => readFileSync(app.path(`node_modules/ridgeprint/${name}`), "latin1");
  assert.match(read("README.md"), /createEngine/);
  for (const name of ["burn", "zune-jpeg", "wsq-codec", "idb", "crc-32"])
    assert.match(read("dist/THIRD-PARTY-NOTICES.txt"), new RegExp(`^${name} \\d.*https:`, "m"));
  for (const name of readdirSync(app.path("node_modules/ridgeprint/dist")).filter((name) =>
    /\.(wasm|js)$/.test(name),
  ))
    for (const path of [`${homedir()}/.`, ROOT])
      assert.ok(!read(`dist/${name}`).includes(path), `${name} has ${path}`);
});

test("a licence that is not allowed stops the build", () => {
  const linking = (name, licence) => () =>
    notices([{ name, licence, version: "1", authors: [], source: "", texts: [] }]);
  for (const licence of ["GPL-3.0-only", "MIT AND GPL-3.0-only", "MPL-2.0", ""])
    assert.throws(linking("other", licence), /not allowed: other/);
  assert.match(linking("other", "MIT OR GPL-3.0-only")(), /other 1/);
  assert.match(linking("colored", "MPL-2.0")(), /colored 1; MPL-2.0/);
});

test("cargo packages each crate with its licences, within the registry's size", () => {
  const target = scratch();
  shell(ROOT, "make", "crates", `OPTIONS=--no-verify --allow-dirty --target-dir ${target}`);
  const crates = readdirSync(join(target, "package")).filter((name) => name.endsWith(".crate"));
  assert.equal(crates.length, 8);
  for (const crate of crates.map((name) => join(target, "package", name))) {
    const licences = shell(ROOT, "tar", "-xzOf", crate, "--wildcards", "*/LICENSE-*");
    assert.ok(
      licences.includes("Apache License") && licences.includes("Permission is hereby granted"),
      crate,
    );
    assert.ok(readFileSync(crate).length < 10e6, crate);
  }
});

test("npm installs the package from a git URL", () => {
  const [repository, app] = [scratch(), new App()];
  const tracked = shell(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    .split("\0")
    .filter(Boolean);
  for (const path of [...tracked, "wasm-sdk/pkg"])
    cpSync(join(ROOT, path), join(repository, path), { recursive: true, verbatimSymlinks: true });
  // Building the wasm modules again would take ten minutes, so the copy comes with them.
  const makefile = readFileSync(join(ROOT, "Makefile"), "utf8");
  assert.match(makefile, /^sdk: wasm /m);
  writeFileSync(join(repository, "Makefile"), makefile.replace(/^sdk: wasm /m, "sdk: "));
  shell(repository, "git", "init");
  shell(repository, "git", "add", "--force", ".");
  shell(
    repository,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.org",
    "commit",
    "-m",
    "Copy",
  );

  app.write("package.json", '{ "type": "module" }');
  shell(
    app.folder,
    "npm",
    "install",
    "--prefer-offline",
    "--no-audit",
    `git+${pathToFileURL(repository).href}`,
  );
  app.addPrints();
  app.write("main.js", example("docs/sdk.md", "ts"));
  assert.match(app.run("node", "main.js"), /^true /);
});
