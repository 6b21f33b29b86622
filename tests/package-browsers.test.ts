// The installed package in each browser, served in each way that an app may serve it.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { BROWSERS, eventually, inPage } from "./browsers.ts";
import { serve } from "./chromium.ts";
import { App } from "./package-app.ts";
import { example, ROOT, sample } from "./support.ts";

const JOB = transformSync(readFileSync(join(ROOT, "tests/package-job.ts")), { loader: "ts" }).code;
const DONE = { compared: [true, false], verified: [true, false], found: ["ada"], camera: "idle" };
const [OWN_ORIGIN_POLICY, CDN_POLICY] = example("docs/hosting.md", "http").trim().split("\n\n");
const LOOPBACK = { host: "127.0.0.1", port: 0 };

const app = new App();
const browsers = {};

before(async () => {
  app.install();
  app.write("src/index.js", JOB);
  app.write("index.html", page("/src/index.js"));
  app.addPrints("public");
  for (const [name, start] of Object.entries(BROWSERS)) browsers[name] = await start();
});
after(() => Promise.all(Object.values(browsers).map((browser) => browser.close())));

function page(script, type = "module") {
  return `<!doctype html><output></output><script type="${type}" src="${script}"></script>`;
}

/** A site with no bundler, whose job imports the package from an address. */
function plainSite(folder, address) {
  app.write(`${folder}/index.html`, page("job.js"));
  app.write(
    `${folder}/job.js`,
    JOB.replace("ridgeprint/capture", address.replace(/\w+\.js.*/, "capture.js")).replace(
      '"ridgeprint"',
      JSON.stringify(address),
    ),
  );
  app.addPrints(folder);
}

const running = (server) => ({ url: server.resolvedUrls.local[0], close: () => server.close() });

/** A policy binds a worker only as a header of the worker's own script, so a meta tag would not do. */
async function serveUnder(policy, outDir) {
  const [name, value] = policy.replaceAll(/\s+/g, " ").split(/: (.*)/);
  const preview = { ...LOOPBACK, headers: { [name]: value } };
  return running(await vite.preview({ root: app.folder, build: { outDir }, preview }));
}

const HOSTS = {
  async "built by Vite"() {
    await vite.build({ root: app.folder, logLevel: "error", build: { outDir: "vite" } });
    return serveUnder(OWN_ORIGIN_POLICY, "vite");
  },

  async "on Vite's dev server"() {
    const server = await vite.createServer({ root: app.folder, logLevel: "error", server: LOOPBACK });
    return running(await server.listen());
  },

  async "moved without its files, as older dev servers of Vite do"() {
    const moved = "/node_modules/.vite/deps/ridgeprint.js";
    cpSync(app.path("node_modules/ridgeprint"), app.path("moved/node_modules/ridgeprint"), {
      recursive: true,
    });
    cpSync(app.path("node_modules/ridgeprint/dist/index.js"), app.path(`moved${moved}`));
    const capture = readFileSync(app.path("node_modules/ridgeprint/dist/capture.js"), "utf8");
    app.write("moved/node_modules/.vite/deps/capture.js", capture.replaceAll("./index.js", `${moved}?v=1`));
    plainSite("moved", `${moved}?v=1`);
    return serve(app.path("moved"));
  },

  async "built by webpack"() {
    const output = { path: app.path("webpack") };
    const stats = await promisify(webpack)({ context: app.folder, mode: "production", output });
    assert.deepEqual(stats.toJson("errors-only").errors, []);
    app.write("webpack/index.html", page("main.js", "text/javascript"));
    app.addPrints("webpack");
    return serveUnder(OWN_ORIGIN_POLICY, "webpack");
  },

  "copied to a site with no bundler"() {
    cpSync(app.path("node_modules/ridgeprint/dist"), app.path("plain/ridgeprint"), { recursive: true });
    plainSite("plain", "/ridgeprint/index.js");
    return serveUnder(OWN_ORIGIN_POLICY, "plain");
  },

  async "on another origin, as on a CDN"() {
    const cdn = await serve(app.path("node_modules/ridgeprint/dist"), { cors: { origin: "*" } });
    plainSite("remote", `${cdn.url}index.js`);
    const site = await serveUnder(CDN_POLICY.replaceAll("https://cdn.example", cdn.url), "remote");
    return { url: site.url, close: () => Promise.all([site.close(), cdn.close()]) };
  },
};

/** What a page puts in its output. */
async function outputOf(browser, url, act) {
  const tab = await browsers[browser].newPage();
  try {
    await tab.goto(url);
    await act?.(tab);
    return await eventually(async () => {
      const text = await inPage(tab, () => document.querySelector("output").textContent);
      assert.ok(text, "the page has no output");
      return text;
    });
  } finally {
    await tab.close();
  }
}

for (const [way, host] of Object.entries(HOSTS)) {
  describe(way, () => {
    let server;
    before(async () => (server = await host()));
    after(() => server?.close());
    for (const browser of Object.keys(BROWSERS)) {
      test(`it compares, enrols, verifies and searches in ${browser}`, async () => {
        const { named, ...result } = JSON.parse(await outputOf(browser, server.url));
        assert.deepEqual(result, DONE);
        // Unlike Safari, WebKitGTK 2.50 has no private file system.
        assert.match(named, browser === "WebKit" ? /^(kept|storage-unavailable)$/ : /^kept$/);
      });
    }
  });
}

test("the manual's page works with no bundler", async (t) => {
  app.write("manual.html", example("docs/sdk.md", "html"));
  const server = await serve(app.folder);
  t.after(server.close);
  const choose = (tab) => tab.locator("input").setInputFiles([sample("1_1"), sample("1_2")]);
  assert.equal(await outputOf("Chromium", `${server.url}manual.html`, choose), "Same finger");
});
