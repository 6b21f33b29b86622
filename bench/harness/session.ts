// Runs the functions of bench/page in Chromium, beside the built package.

import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { executable } from "../../tests/chromium.ts";
import type * as Pages from "../page/index.ts";
import { DIST, ROOT, Site } from "./site.ts";

const HTML = `<!doctype html><script type="importmap">{"imports":{"ridgeprint":"/sdk/index.js"}}</script>`;

type Jobs = typeof Pages;

export interface Session {
  site: Site;
  origin: string;
  /** Runs a job in a new tab, which shares only the cache and the storage with earlier ones. */
  run: <Name extends keyof Jobs>(
    job: Name,
    ...args: Parameters<Jobs[Name]>
  ) => Promise<Awaited<ReturnType<Jobs[Name]>>>;
}

export async function inChromium(work: (session: Session) => Promise<void>): Promise<void> {
  const site = new Site();
  site.addFolder(DIST, "/sdk");
  site.add(Buffer.from(HTML), "/index.html");
  site.add(await bundledJobs(), "/jobs.js");
  const origin = await site.start();
  // Without a profile, Chromium keeps IndexedDB and private files in memory, which would flatter them.
  const profile = mkdtempSync(join(tmpdir(), "ridgeprint-bench-"));
  process.on("exit", () => rmSync(profile, { recursive: true, force: true }));
  const executablePath = executable("CHROMIUM", "chromium");
  const browser = await chromium.launchPersistentContext(profile, { executablePath });
  try {
    const machine = `${String(cpus().length)} cores of ${String(cpus()[0]?.model)}`;
    const load = `load average ${String(loadavg()[0]?.toFixed(1))}`;
    console.log(`Chromium ${String(browser.browser()?.version())}, CPU backend, on ${machine}, ${load}`);
    const run = async (job: string, ...args: unknown[]): Promise<unknown> => {
      const page = await browser.newPage();
      await page.goto(`${origin}/index.html`);
      const result: unknown = await page.evaluate(
        `import("/jobs.js").then((jobs) => jobs.${job}(...${JSON.stringify(args)}))`,
      );
      await page.close();
      return result;
    };
    await work({ site, origin, run: run as Session["run"] });
  } finally {
    await browser.close();
    site.stop();
  }
}

async function bundledJobs(): Promise<Uint8Array> {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "bench/page/index.ts")],
    bundle: true,
    format: "esm",
    external: ["ridgeprint"],
    write: false,
  });
  return Buffer.concat(outputFiles.map(({ contents }) => contents));
}
