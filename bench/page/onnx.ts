// Extraction beside onnxruntime-web, which runs the network and nothing else.

import { createEngine, type GreyImage } from "ridgeprint";
import { bareEngine } from "./bare.ts";
import { greyOf, imageDataOf } from "./pixels.ts";
import { bytesAt, type LabelledPrint, unlessRefused } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

/** The little of onnxruntime-web that is used, described here because the checks run without it. */
interface Runtime {
  env: { wasm: { numThreads: number } };
  Tensor: new (values: Float32Array, dims: number[]) => Tensor;
  InferenceSession: { create(model: string, options: object): Promise<Model> };
}

interface Tensor {
  data: Float32Array;
}

interface Model {
  run(inputs: { image: Tensor }): Promise<Record<"embedding" | "turn", Tensor>>;
}

interface Setup {
  runtime: string;
  aligner: string;
  describer: string;
  dpi: number;
}

type Runner = "sdk" | "bare" | "onnx";

interface Results {
  times: Times<Runner>;
  /** For each print, in the order of the times. */
  prints: { secondView: boolean; cosine: number; otherCosine: number; turnDegrees: number }[];
}

const SECOND_VIEW_CELLS_AT = 26;

export async function againstOnnx(setup: Setup, prints: LabelledPrint[]): Promise<Results> {
  const runtime = (await import(setup.runtime)) as Runtime;
  runtime.env.wasm.numThreads = 1;
  const options = { executionProviders: ["wasm"], graphOptimizationLevel: "all" };
  const aligner = await runtime.InferenceSession.create(setup.aligner, options);
  const describer = await runtime.InferenceSession.create(setup.describer, options);
  // The graph is that of the first release's network.
  const model = "/sdk/model-0.1.0.safetensors";
  const [engine, { bare }] = await Promise.all([createEngine({ backend: "cpu", model }), bareEngine(model)]);
  // This undoes `Analysis::aligned_pixels`, except for its clipping.
  const input = ({ width, height, pixels }: GreyImage): { image: Tensor } => ({
    image: new runtime.Tensor(
      Float32Array.from(pixels, (grey) => (grey + 0.5 - 200) / 110),
      [1, 1, height, width],
    ),
  });

  // This pass is not timed, and lets the browser optimise all three modules.
  const usable = [];
  for (const print of prints) {
    const file = await bytesAt(print.url);
    const analysis = await engine.analyse(file).catch(unlessRefused);
    if (!analysis) continue;
    const { template, dpi, aligned } = analysis;
    const grey = greyOf(await imageDataOf(file));
    const encoded = { encoding: "grey", bytes: grey.pixels, width: grey.width, height: grey.height, dpi };
    await bare.extract(encoded);
    // The aligner's time depends on the input's size alone, so this one need not be normalised.
    const [whole, window] = [input(greyOf(await imageDataOf(file, setup.dpi / dpi))), input(aligned)];
    const [{ embedding }, { turn }] = [await describer.run(window), await aligner.run(window)];
    usable.push({ file, encoded, whole, window, template, embedding: embedding.data, turn: turn.data });
  }

  const watch = new Stopwatch<Runner>();
  const results: Results = { times: watch.times, prints: [] };
  for (const { file, encoded, whole, window, template, embedding, turn } of usable) {
    await watch.race({
      sdk: () => engine.extract(file),
      bare: () => bare.extract(encoded),
      onnx: async () => [await aligner.run(whole), await describer.run(window)],
    });
    const others = usable.filter((other) => other.template !== template);
    const step = turn.indexOf(Math.max(...turn));
    results.prints.push({
      secondView: new DataView(template.toBytes().buffer).getUint16(SECOND_VIEW_CELLS_AT, true) > 0,
      cosine: dot(embedding, template.embedding),
      otherCosine: Math.max(...others.map((other) => dot(embedding, other.template.embedding))),
      turnDegrees: (Math.min(step, turn.length - step) * 360) / turn.length,
    });
  }
  return results;
}

function dot(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] ?? NaN), 0);
}
