// Writes the licences of everything that a package links or bundles, and fails on one that is not allowed.
//
//     tsx packaging/notices.ts npm|wheel FILE

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Component, notices } from "./licences.ts";

const ROOT = dirname(import.meta.dirname);

/** What `cargo tree` is given for each binary in a package, and the libraries that its scripts bundle. */
const PACKAGES: Partial<Record<string, { builds: string[]; libraries: string[] }>> = {
  npm: {
    builds: ["ridgeprint-wasm --all-features", "ridgeprint-decoders"].map(
      (crate) => `-p ${crate} --target wasm32-unknown-unknown`,
    ),
    libraries: Object.keys(
      (json(read("wasm-sdk/package.json")) as { devDependencies: object }).devDependencies,
    ),
  },
  wheel: { builds: ["-p ridgeprint-python"], libraries: [] },
};

interface Crate {
  name: string;
  version: string;
  license: string | null;
  authors: string[];
  source: string | null;
  manifest_path: string;
}

function read(...path: string[]): string {
  return readFileSync(join(ROOT, ...path), "utf8");
}

function json(text: string): unknown {
  return JSON.parse(text);
}

function cargo(command: string): string {
  return execFileSync("cargo", [...command.split(" "), "--locked"], {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
}

function licenceTexts(folder: string): string[] {
  const files = readdirSync(folder, { withFileTypes: true, recursive: true });
  const paths = files.filter((file) => file.isFile()).map((file) => join(file.parentPath, file.name));
  const isLicence = (path: string): boolean =>
    /^.(licen[cs]e|copying|notice|unlicense)/i.test(path.slice(folder.length));
  return paths
    .filter(isLicence)
    .sort()
    .map((path) => readFileSync(path, "utf8").trim());
}

function crates(builds: string[]): Component[] {
  const trees = builds.map((build) => cargo(`tree --edges normal,no-proc-macro --prefix none ${build}`));
  const linked = new Set(trees.flatMap((tree) => tree.match(/^\S+ v\S+/gm) ?? []));
  const { packages } = json(cargo("metadata --format-version 1 --all-features")) as { packages: Crate[] };
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map(({ name, version, license, authors, manifest_path }) => ({
      name,
      version,
      // Old manifests write a slash for OR.
      licence: license?.replaceAll(/ ?\/ ?/g, " OR ") ?? "",
      authors,
      source: `https://crates.io/crates/${name}/${version}`,
      texts: licenceTexts(dirname(manifest_path)),
    }));
}

function library(name: string): Component {
  const { version, license } = json(read("node_modules", name, "package.json")) as {
    version: string;
    license: string;
  };
  const source = `https://www.npmjs.com/package/${name}/v/${version}`;
  return {
    name,
    version,
    licence: license,
    authors: [],
    source,
    texts: licenceTexts(join(ROOT, "node_modules", name)),
  };
}

const [kind = "", output] = process.argv.slice(2);
const contents = PACKAGES[kind];
if (!contents || !output) throw new Error("give npm or wheel, and the file to write");
writeFileSync(output, notices([...crates(contents.builds), ...contents.libraries.map(library)]));
