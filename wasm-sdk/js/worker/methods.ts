import init, { Engine, setDecoder } from "#bindings";
import type { FingerPrints, Methods, Stages } from "../protocol.js";
import type { Assessment, Comparison, GreyImage, Region } from "../types.js";
import { addDecoders, decodeElsewhere } from "./decoders.js";
import { galleryMethods } from "./galleries.js";
import { addFinder, addModel, engineOf, modelFile, useBackend } from "./models.js";
import { state } from "./state.js";
import { vaultMethods } from "./vaults.js";

export const methods: Methods = {
  async start(module, backend) {
    useBackend(backend);
    await init({ module_or_path: module });
    setDecoder(decodeElsewhere);
  },
  restore(saved) {
    Object.assign(state, saved);
  },
  addModel,
  modelFile,
  comparer: async (model) => (await engineOf(model)).comparer(),
  addFinder,
  addDecoders,
  decode: (image) => Engine.decode(image) as GreyImage,
  assess: async (model, frame) => ({
    assessment: (await engineOf(model)).assess(frame) as Assessment,
    spare: frame.bytes.fill(0),
  }),
  analyse: async (model, image) => (await engineOf(model)).analyse(image) as Promise<Stages>,
  extract: async (model, image) => (await engineOf(model)).extract(image) as Promise<Uint8Array>,
  fingers: async (model, image) => (await engineOf(model)).fingers(image) as Promise<FingerPrints[]>,
  compare: async (model, a, b, threshold) => (await engineOf(model)).compare(a, b, threshold) as Comparison,
  cosineThreshold: async (model, threshold) => (await engineOf(model)).cosineThreshold(threshold),
  regions: async (model, a, b, secondPoses) => (await engineOf(model)).regions(a, b, secondPoses) as Region[],
  ...vaultMethods,
  ...galleryMethods,
};
