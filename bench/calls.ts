// Each of the SDK's calls at the usual size and at ten times that: `tsx bench/calls.ts PRINT [FILE...]`.
// PRINT is a scan at 500 dpi, from which ImageMagick makes the rest. Any FILE, such as a WSQ, is timed as it is.

import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { crowdExport, crowdOf } from "./harness/crowd.ts";
import { mustExist, stop } from "./harness/inputs.ts";
import { figure, median, printTable, spread } from "./harness/report.ts";
import { inChromium, type Session } from "./harness/session.ts";
import type { Scan } from "./page/image-calls.ts";
import type { Times } from "./page/stopwatch.ts";

const FORMATS = {
  PNG: ["png:-"],
  JPEG: ["-quality", "90", "jpeg:-"],
  BMP: ["-compress", "none", "bmp3:-"],
  TIFF: ["-compress", "none", "tiff:-"],
  "TIFF with LZW": ["-compress", "lzw", "tiff:-"],
  WebP: ["-quality", "90", "webp:-"],
  "lossless WebP": ["-define", "webp:lossless=true", "webp:-"],
  PGM: ["pgm:-"],
};
const USUAL_DPI = 500;
/** Ten times the pixels. */
const LARGE_DPI = 1581;
const ENTRIES = [1000, 10_000] as const;
const PASSPHRASE = "a passphrase to time";

const [print = stop("usage: tsx bench/calls.ts PRINT [FILE...]"), ...files] = process.argv.slice(2);
for (const path of [print, ...files]) mustExist(path, "give an image file");

await inChromium(async (session) => {
  const touches = Array.from({ length: 10 }, (_, degrees) =>
    session.site.add(converted("-rotate", String(degrees), ...FORMATS.PNG)),
  );
  await timeImages(session, touches);
  await timeStorage(session, touches);
});

function converted(...steps: string[]): Buffer {
  return execFileSync("convert", [print, "-background", "white", "-depth", "8", ...steps], {
    maxBuffer: 1 << 28,
  });
}

async function timeImages({ site, run }: Session, [first = "", second = ""]: string[]): Promise<void> {
  const scanned = (dpi: number, format = FORMATS.PNG): Scan => ({
    url: site.add(converted("-resize", `${String((100 * dpi) / USUAL_DPI)}%`, ...format)),
    dpi,
  });
  const atResolution = async (dpi: number): Promise<Times> => {
    const scans = Object.entries(FORMATS).map(
      ([name, format]) => [`extract from ${name}`, scanned(dpi, format)] as const,
    );
    return {
      ...(await run("fileCalls", Object.fromEntries(scans))),
      ...(await run("pixelCalls", scanned(dpi))),
    };
  };
  printGrowth(
    ["Image", "500 dpi", "Ten times the pixels"],
    await atResolution(USUAL_DPI),
    await atResolution(LARGE_DPI),
  );

  const platen = converted("-gravity", "center", "-extent", "316%x316%", ...FORMATS.PNG);
  const others = await run("fileCalls", {
    "extract from a PNG at 1000 dpi": scanned(1000),
    "extract from a PNG of ten times the area": { url: site.add(platen), dpi: USUAL_DPI },
    ...Object.fromEntries(files.map((path) => [`extract from ${basename(path)}`, { url: site.add(path) }])),
  });
  const rows = Object.entries({ ...others, ...(await run("templateCalls", first, second)) });
  printTable(
    ["Call", "Median / p95"],
    rows.map(([call, times]) => [call, spread(times)]),
  );
}

async function timeStorage({ site, run }: Session, touches: string[]): Promise<void> {
  const withEntries = async (count: number): Promise<Record<"vault" | "gallery", Times>> => {
    const templates = await crowdOf(count);
    const exported = crowdExport(templates, PASSPHRASE);
    return {
      vault: await run("vaultCalls", site.add(exported), PASSPHRASE, touches),
      gallery: await run("galleryCalls", site.add(Buffer.concat(templates)), touches[0] ?? ""),
    };
  };
  const [usual, large] = [await withEntries(ENTRIES[0]), await withEntries(ENTRIES[1])];
  const sizes = ENTRIES.map((count) => `${count.toLocaleString("en")} entries`);
  printGrowth(["Vault", ...sizes], usual.vault, large.vault);
  printGrowth(["Gallery", ...sizes], usual.gallery, large.gallery);
}

/** Growth above 10 is faster than linear. */
function printGrowth(heading: string[], usual: Times, large: Times): void {
  const rows = Object.entries(usual).map(([call, few]) => {
    const many = large[call] ?? [];
    return [call, spread(few), spread(many), figure(median(many) / median(few)), String(few.length)];
  });
  printTable([...heading, "Growth of the median", "Runs"], rows);
}
