// Times the built package in Chromium on the CPU: `tsx bench/browser.ts FOLDER...`.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type * as Sdk from "ridgeprint";
import { launch, serve } from "../tests/chromium.ts";

const PRINTS_PER_FOLDER = 16;

const files = process.argv.slice(2).flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".png"))
    .sort()
    .slice(0, PRINTS_PER_FOLDER)
    .map((name) => readFileSync(join(folder, name), "base64")),
);

const [browser, server] = await Promise.all([
  launch(),
  serve(fileURLToPath(new URL("../wasm-sdk", import.meta.url))),
]);
try {
  const page = await browser.newPage();
  await page.goto(server.url);
  const times = await page.evaluate(
    async ([module, files]) => {
      const sdk = (await import(module)) as typeof Sdk;
      const prints = files.map((file) => Uint8Array.from(atob(file), (character) => character.charCodeAt(0)));
      const times = {
        "start to first template": [] as number[],
        extract: [] as number[],
        compare: [] as number[],
      };
      let started = performance.now();
      const engine = await sdk.createEngine({ backend: "cpu" });
      let previous: Sdk.Template | undefined;
      for (const print of prints) {
        const template = await engine.extract(print);
        times[previous ? "extract" : "start to first template"].push(performance.now() - started);
        // The page's clock is too coarse for one comparison.
        started = performance.now();
        for (let repeat = 0; repeat < 20; repeat++) await engine.compare(template, previous ?? template);
        times.compare.push((performance.now() - started) / 20);
        previous = template;
        started = performance.now();
      }
      return times;
    },
    [`${server.url}dist/index.js`, files] as const,
  );
  for (const [name, values] of Object.entries(times)) {
    values.sort((a, b) => a - b);
    const at = (share: number): string => values[Math.floor(share * values.length)]?.toFixed(2) ?? "none";
    console.log(
      `${name}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, over ${String(values.length)}`,
    );
  }
} finally {
  await Promise.all([browser.close(), server.close()]);
}
