// Ridgeprint beside onnxruntime-web on the same network: `tsx bench/onnx.ts DIR...`.

import { join } from "node:path";
import { mustExist, printsIn, stop } from "./harness/inputs.ts";
import { figure, median, percentile, printRace, printTable } from "./harness/report.ts";
import { inChromium } from "./harness/session.ts";
import { DIST } from "./harness/site.ts";
import { RUNTIME } from "./onnx/graph.ts";
import { aligner, describer } from "./onnx/network.ts";
import { Weights } from "./onnx/weights.ts";

const PRINTS_PER_FOLDER = 16;
/** The aligned picture is clipped, so the same network gives a close embedding and not an equal one. */
const LEAST_COSINE = 0.95;
const MOST_DEGREES = 20;

const folders = process.argv.slice(2);
if (folders.length === 0) stop("usage: tsx bench/onnx.ts DIR...");
mustExist(RUNTIME, "run `npm ci --prefix bench/onnx`");

await inChromium(async ({ site, run }) => {
  const weights = new Weights(join(DIST, "model-0.1.0.safetensors"));
  site.addFolder(join(RUNTIME, "dist"), "/onnx");
  const setup = {
    runtime: "/onnx/ort.wasm.min.mjs",
    aligner: site.add(aligner(weights)),
    describer: site.add(describer(weights)),
    dpi: weights.dpi,
  };
  const { times, prints } = await run("againstOnnx", setup, printsIn(site, folders, PRINTS_PER_FOLDER));

  const [cosines, degrees] = [
    prints.map(({ cosine }) => cosine),
    prints.map(({ turnDegrees }) => turnDegrees),
  ];
  const summary = (values: number[]): string[] =>
    [0.05, 0.5, 0.95].map((at) => figure(percentile(values, at)));
  printTable(
    ["The ONNX models on each aligned picture", "p5", "Median", "p95"],
    [
      ["Cosine with Ridgeprint's embedding", ...summary(cosines)],
      [
        "Cosine with that of the closest other print",
        ...summary(prints.map(({ otherCosine }) => otherCosine)),
      ],
      ["Degrees from upright, by the aligner", ...summary(degrees)],
    ],
  );
  if (!(median(cosines) >= LEAST_COSINE && median(degrees) <= MOST_DEGREES))
    throw new Error(
      "bench/onnx/network.ts is not the shipped network; make it follow shared/src/network/compact",
    );

  const oneView = (values: number[]): number[] => values.filter((_, at) => !prints[at]?.secondView);
  printRace("onnxruntime-web", [
    ["Public call, from the file", times.sdk, times.onnx],
    ["Bare wasm, from grey pixels", times.bare, times.onnx],
    ["The same, prints with one view", oneView(times.bare), oneView(times.onnx)],
  ]);
  console.log(`
onnxruntime-web runs on the page's thread, in wasm with SIMD, one thread and 32-bit floats. It is timed on the
aligner over the whole input, and the trunk and embedder over one window. Ridgeprint's times also include
resampling, normalising, cutting the window, any second view and making the template.`);
});
