// The installed package in Node: scripts, types and server-side rendering.

import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";
import { promisify } from "node:util";
import { build } from "vite";
import webpack from "webpack";
import { App } from "./package-app.ts";
import { example, json, near, ROOT, sample } from "./support.ts";

const app = new App();
const quickStart = example("docs/sdk.md", "ts");

before(() => {
  app.install();
  app.addPrints();
});

test("the manual's Node example gives the command's verdict, and lets the process end", () => {
  app.write("main.js", quickStart);
  const [match, score] = app.run("node", "main.js").split(" ");
  assert.equal(match, "true");
  near(Number(score), json("compare", sample("1_1"), sample("1_2")).score, 2, "score");
});

test("a CommonJS script can require the package, and search a gallery", () => {
  app.write(
    "main.cjs",
    `const read = require("node:fs").readFileSync;
    require("ridgeprint").createEngine().then(async (engine) => {
      const gallery = await engine.openGallery();
      for (const id of ["first", "impostor"]) await gallery.add(id, read(id + ".png"));
      console.log((await gallery.search(read("second.png"))).map(({ id, match }) => id + " " + match).join());
    });`,
  );
  assert.equal(app.run("node", "main.cjs"), "first true,impostor false\n");
});

test("the types accept that example and reject a misuse", () => {
  app.write("main.ts", quickStart);
  app.write("misuse.ts", `${quickStart}await engine.compare(a, 5);`);
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--types", "node", "--typeRoots"];
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), ...options, join(ROOT, "node_modules/@types")];
  assert.throws(
    () => app.run(...tsc, "main.ts", "misuse.ts"),
    ({ stdout }) => {
      assert.match(stdout, /^misuse.ts\S+ .* not assignable to parameter of type 'Print'.\n$/);
      return true;
    },
  );
});

test("importing any entry on a server starts nothing, and touches no browser global", () => {
  app.write(
    "imports.js",
    `import { createHook } from "node:async_hooks";
    const used = [];
    for (const name of ["window", "self", "document", "navigator", "location", "indexedDB", "Worker", "fetch"])
      Object.defineProperty(globalThis, name, { get: () => void used.push(name) });
    createHook({ init: (_, kind) => /WORKER|Timeout/.test(kind) && used.push(kind) }).enable();
    const entries = [await import("ridgeprint"), await import("ridgeprint/dist/index.js")];
    await import("ridgeprint/capture");
    console.log(JSON.stringify([entries.map((entry) => typeof entry.createEngine), used]));`,
  );
  assert.deepEqual(JSON.parse(app.run("node", "imports.js")), [["function", "function"], []]);
});

test("a server-side build by Vite runs the Node example", async () => {
  app.write("render.js", quickStart);
  await build({ root: app.folder, logLevel: "error", build: { ssr: "render.js", outDir: "server" } });
  assert.match(app.run("node", "server/render.js"), /^true /);
});

test("a server bundle by webpack, which follows the worker's imports as Next.js does, runs it too", async () => {
  app.write("page.js", quickStart);
  const output = { path: app.path("bundled"), filename: "page.js", module: true };
  const options = { context: app.folder, entry: "./page.js", mode: "none", target: "node20", output };
  const stats = await promisify(webpack)({ ...options, experiments: { outputModule: true } });
  assert.deepEqual(stats.toJson("errors-only").errors, []);
  assert.match(app.run("node", "bundled/page.js"), /^true /);
});
