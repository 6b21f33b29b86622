import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { COMMAND, ROOT, sample, scratch } from "./support.ts";

const shell = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

test("cargo install from a git URL gives a command that needs no checkout", () => {
  const [repository, root] = [scratch(), scratch()];
  for (const part of [".gitignore", "Cargo.toml", "Cargo.lock", "shared", "trainer", "cli", "peer", "wasm-sdk"])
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
  const unoptimised = ["ridgeprint", "ridgeprint-cli"].flatMap((name) => [
    "--config",
    `profile.release.package.${name}.opt-level=0`,
  ]);
  shell(root, "cargo", "install", ...source, ...unoptimised, "--root", root, "--target-dir", target);
  assert.match(shell(root, join(root, "bin/ridgeprint"), "compare", sample("1_1"), sample("1_2")), /^match/);
});
