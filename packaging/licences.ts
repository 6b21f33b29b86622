// Which licences a package may link, and the notice that they ask for.

import satisfies from "spdx-satisfies";

/** A crate or a JavaScript library. */
export interface Component {
  name: string;
  version: string;
  /** An SPDX expression. */
  licence: string;
  authors: string[];
  /** Where its source code is. */
  source: string;
  /** The licence files that it comes with. */
  texts: string[];
}

/** These ask only for a notice. */
const PERMISSIVE = [
  "0BSD",
  "Apache-2.0",
  "Apache-2.0 WITH LLVM-exception",
  "BSD-2-Clause",
  "BSD-3-Clause",
  "BSL-1.0",
  "CC0-1.0",
  "IJG",
  "ISC",
  "MIT",
  "Unicode-3.0",
  "Unlicense",
  "Zlib",
];

/** MPL-2.0 binds only these crates' own files, which are unchanged, and asks that users be told where those are. */
const WITH_SOURCE = ["buildid", "colored"];

const RULE = `\n\n${"-".repeat(100)}\n\n`;

function isAllowed({ name, licence }: Component): boolean {
  return (
    licence !== "" && satisfies(licence, WITH_SOURCE.includes(name) ? [...PERMISSIVE, "MPL-2.0"] : PERMISSIVE)
  );
}

/** Throws if a component's licence is not allowed. */
export function notices(components: Component[]): string {
  const refused = components.filter((component) => !isAllowed(component));
  if (refused.length > 0)
    throw new Error(
      `licences that are not allowed: ${refused.map(({ name, licence }) => `${name} (${licence})`).join(", ")}`,
    );
  const users = new Map<string, string[]>();
  for (const { name, texts } of components)
    for (const text of texts) users.set(text, [...(users.get(text) ?? []), name]);
  const line = ({ name, version, licence, authors, source }: Component): string =>
    [`${name} ${version}`, licence, source, ...authors].join("; ");
  const opening =
    "Ridgeprint includes Rust's standard library (MIT OR Apache-2.0) and this software, unchanged. Each line has a\n" +
    "component's licence, the address of its source code and its authors. The licence files that they come with follow.\n";
  const texts = [...users].map(([text, names]) => `For ${[...new Set(names)].join(", ")}:\n\n${text}`);
  return `${[[opening, ...components.map(line)].join("\n"), ...texts].join(RULE)}\n`;
}
