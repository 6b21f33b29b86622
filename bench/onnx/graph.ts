// Writes an ONNX model, one operation at a time. A value is known by its name.

import { createRequire } from "node:module";
import { join } from "node:path";

export const RUNTIME = join(import.meta.dirname, "node_modules/onnxruntime-web");

interface Schema {
  onnx: { ModelProto: { encode(model: object): { finish(): Uint8Array } } };
}

const FLOAT = 1;
const [INT, INTS] = [2, 7];
/** The last in which reductions take their axes as an attribute. */
const OPERATOR_SET = 12;

export class Graph {
  /** One channel of any size, `[1, 1, height, width]`. */
  readonly input = "image";
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];

  constant(values: ArrayLike<number>, dims: number[]): string {
    const name = `constant${String(this.#constants.length)}`;
    const rawData = new Uint8Array(Float32Array.from(values).buffer);
    this.#constants.push({ name, dims, dataType: FLOAT, rawData });
    return name;
  }

  /** A number among the operands is a scalar. */
  op(
    opType: string,
    operands: (string | number)[],
    attributes: Record<string, number | number[]> = {},
  ): string {
    const name = `value${String(this.#nodes.length)}`;
    this.#nodes.push({
      opType,
      input: operands.map((operand) =>
        typeof operand === "number" ? this.constant([operand], []) : operand,
      ),
      output: [name],
      attribute: Object.entries(attributes).map(([name, value]) =>
        typeof value === "number" ? { name, type: INT, i: value } : { name, type: INTS, ints: value },
      ),
    });
    return name;
  }

  /** The model's file, with these values as its outputs. */
  finish(outputs: Record<string, string>): Uint8Array {
    const dim = [{ dimValue: 1 }, { dimValue: 1 }, { dimParam: "height" }, { dimParam: "width" }];
    const naming = Object.entries(outputs).map(([name, value]) => ({
      opType: "Identity",
      input: [value],
      output: [name],
    }));
    const graph = {
      name: "ridgeprint",
      node: [...this.#nodes, ...naming],
      initializer: this.#constants,
      input: [{ name: this.input, type: { tensorType: { elemType: FLOAT, shape: { dim } } } }],
      output: Object.keys(outputs).map((name) => ({ name, type: { tensorType: { elemType: FLOAT } } })),
    };
    const { onnx } = createRequire(import.meta.url)(
      join(RUNTIME, "lib/onnxjs/ort-schema/protobuf/onnx.js"),
    ) as Schema;
    return onnx.ModelProto.encode({ irVersion: 7, opsetImport: [{ version: OPERATOR_SET }], graph }).finish();
  }
}
