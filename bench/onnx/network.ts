// shared/src/network/compact as two ONNX models. Every value is `[1, channels, height, width]`.

import { Graph } from "./graph.ts";
import type { Weights } from "./weights.ts";

const TURNS = 36;
const HARMONICS = 6;
/** The minutiae map's share of the trunk's head. */
const MAP_VALUES = 24;
const SATURATION = 12;
const EVERYWHERE = { axes: [2, 3] };
const INT64 = 7;

class Network extends Graph {
  readonly #weights: Weights;

  constructor(weights: Weights) {
    super();
    this.#weights = weights;
  }

  linear(name: string, input: string, side = 1, stride = 1): string {
    const [weight, bias] = [this.#weights.values(`${name}.weight`), this.#weights.values(`${name}.bias`)];
    const [taps, outputs] = [side * side, bias.length];
    const inputs = weight.length / taps / outputs;
    // The file has [tap, input, output], and ONNX wants [output, input, tap].
    const reordered = weight.map((_, at) => {
      const [tap, channel] = [at % taps, Math.floor(at / taps) % inputs];
      return weight[(tap * inputs + channel) * outputs + Math.floor(at / taps / inputs)] ?? NaN;
    });
    return this.op(
      "Conv",
      [input, this.constant(reordered, [outputs, inputs, side, side]), this.constant(bias, [outputs])],
      { kernel_shape: [side, side], strides: [stride, stride], pads: Array<number>(4).fill(side >> 1) },
    );
  }

  rectified(name: string, input: string, side = 1, stride = 1): string {
    return this.op("Relu", [this.linear(name, input, side, stride)]);
  }

  stage(name: string, input: string, index = 0): string {
    const block = `${name}.blocks.${String(index)}`;
    if (!this.#weights.has(`${block}.first.weight`)) return input;
    const residual = this.linear(`${block}.residual`, this.rectified(`${block}.first`, input, 3), 3);
    return this.stage(name, this.op("Add", [input, residual]), index + 1);
  }

  channels(input: string, first: number, count = 1): string {
    const indices = Array.from({ length: count }, (_, index) => first + index);
    return this.op("Gather", [input, this.op("Cast", [this.constant(indices, [count])], { to: INT64 })], {
      axis: 1,
    });
  }

  sigmoid(input: string, channel: number): string {
    return this.op("Sigmoid", [this.channels(input, channel)]);
  }

  unit(input: string): string {
    const squares = this.op("ReduceSumSquare", [input], { axes: [1] });
    return this.op("Div", [input, this.op("Sqrt", [this.op("Add", [squares, 1e-8])])]);
  }

  weightedMean(values: string, weights: string): string {
    const sum = this.op("ReduceSum", [this.op("Mul", [values, weights])], EVERYWHERE);
    return this.op("Div", [sum, this.op("ReduceSum", [weights], EVERYWHERE)]);
  }
}

/** Gives the votes' `mask`, their mean `offset` to the centre, and the logits of the finger's `turn`. */
export function aligner(weights: Weights): Uint8Array {
  const net = new Network(weights);
  const filtered = net.rectified("aligner.filters", net.input, 7, 4);
  const quarter = net.rectified("aligner.quarter", net.rectified("aligner.halve", filtered, 3, 2), 3, 2);
  const head = net.linear("aligner.head", net.stage("aligner.context", quarter));
  const share = net.op("Add", [net.op("Mul", [net.sigmoid(head, 0), net.sigmoid(head, 1)]), 1e-6]);
  const pooled = net.weightedMean(head, share);
  const waves = Array.from({ length: TURNS * 2 * HARMONICS }, (_, at) => {
    const [wave, radians] = [at % (2 * HARMONICS), (Math.floor(at / (2 * HARMONICS)) * 2 * Math.PI) / TURNS];
    return (wave % 2 ? Math.sin : Math.cos)(((wave >> 1) + 1) * radians);
  });
  const series = net.channels(pooled, 4, 2 * HARMONICS);
  return net.finish({
    mask: net.channels(head, 0),
    offset: net.channels(pooled, 2, 2),
    turn: net.op("Conv", [series, net.constant(waves, [TURNS, 2 * HARMONICS, 1, 1])]),
  });
}

/** The trunk and the embedder. Gives the cells' `descriptors`, their `head`, and the `embedding`. */
export function describer(weights: Weights): Uint8Array {
  const net = new Network(weights);
  const filtered = net.rectified("trunk.filters", net.input, 7, 2);
  const fine = net.stage("trunk.fine", net.rectified("trunk.to_fine", filtered, 3, 2));
  const coarse = net.stage("trunk.coarse", net.rectified("trunk.to_coarse", fine, 3, 2));
  const cells = net.stage("trunk.minutiae", coarse);
  const head = net.linear("trunk.map_head", cells);
  const steep = net.op("Mul", [net.unit(net.linear("trunk.descriptor_head", cells)), SATURATION]);
  const softness = net.op("Sqrt", [net.op("Add", [net.op("Mul", [steep, steep]), 0.5])]);
  const descriptors = net.unit(net.op("Div", [steep, softness]));

  const [mask, reliability] = [net.sigmoid(head, MAP_VALUES), net.sigmoid(head, MAP_VALUES + 1)];
  const branch = (name: string, emphasis: number): string => {
    const share = net.op("Add", [net.op("Mul", [mask, net.op("Pow", [reliability, emphasis])]), 1e-9]);
    const resemblance = net.weightedMean(net.rectified(`embedder.${name}.anchors`, descriptors), share);
    return net.linear(
      `embedder.${name}.project`,
      net.unit(net.op("Sqrt", [net.op("Add", [resemblance, 1e-5])])),
    );
  };
  const joined = net.op("Concat", [branch("texture", 0.3), branch("minutiae", 1.5)], { axis: 1 });
  return net.finish({ descriptors, head, embedding: net.unit(joined) });
}
