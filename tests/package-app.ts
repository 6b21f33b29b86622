// An app outside the checkout, which installs the packed tarball as a user would.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, sample, scratch } from "./support.ts";

export class App {
  folder = scratch();

  install() {
    const { version } = JSON.parse(readFileSync(join(ROOT, "wasm-sdk/package.json"), "utf8"));
    this.write("package.json", '{ "type": "module" }');
    this.run("npm", "install", "--offline", join(ROOT, `dist/ridgeprint-${version}.tgz`));
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  /** Puts `first.png` and `second.png`, of one finger, and `impostor.png` in a folder. */
  addPrints(folder = ".") {
    mkdirSync(this.path(folder), { recursive: true });
    for (const [name, print] of Object.entries({ first: "1_1", second: "1_2", impostor: "3_1" }))
      copyFileSync(sample(print), this.path(`${folder}/${name}.png`));
  }

  run(command, ...args) {
    return execFileSync(command, args, { cwd: this.folder, encoding: "utf8", timeout: 120_000 });
  }
}
