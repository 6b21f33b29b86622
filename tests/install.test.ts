import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { COMMAND, ROOT, sample, scratch } from "./support.ts";

const shell = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

test("cargo install from a git URL gives a command that needs no checkout", () => {
  const [repository, root] = [scratch(), scratch()];
  const crates = JSON.parse(/^members = (.*)/m.exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))[1]);
  for (const part of [".gitignore", "Cargo.toml", "Cargo.lock", "README.md", ...crates])
    cpSync(join(ROOT, part), join(repository, part), { recursive: true });
  shell(repository, "git", "init");
  shell(repository, "git", "add", ".");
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

  // The dependencies that were built for the other tests are used again, through links of their own.
  const [release, target] = [join(COMMAND, ".."), join(COMMAND, "../../install")];
  shell(ROOT, "sh", "-c", 'rm -rf "$0" && mkdir "$0" && cp -al "$1" "$0"', target, release);
  const source = ["--git", pathToFileURL(repository).href, "ridgeprint-cli", "--locked"];
  const unoptimised = ["", "-core", "-files", "-server", "-trainer", "-cli"].flatMap((suffix) => [
    "--config",
    `profile.release.package.ridgeprint${suffix}.opt-level=0`,
  ]);
  shell(root, "cargo", "install", ...source, ...unoptimised, "--root", root, "--target-dir", target);
  assert.match(shell(root, join(root, "bin/ridgeprint"), "compare", sample("1_1"), sample("1_2")), /^match/);
});

test("the core needs no network or codec, and the command without default features no trainer or GPU", () => {
  const crates = (...selection) =>
    shell(ROOT, "cargo", "tree", "--locked", "-e", "normal", "--prefix", "none", ...selection);
  const heavy = /^(wgpu|burn-autodiff|ridgeprint-trainer|ridgeprint-baseline) /gm;
  assert.equal(new Set(crates().match(heavy)).size, 4);
  assert.doesNotMatch(crates("--no-default-features"), heavy);
  assert.doesNotMatch(crates("-p", "ridgeprint-core"), /^(burn|image|png|tiff|wsq)/m);
});
