// The jobs that a benchmark can run in a page. What they take and give must be plain data.

export { galleryCalls } from "./gallery-calls.ts";
export { fileCalls, pixelCalls, templateCalls } from "./image-calls.ts";
export { againstNbis } from "./nbis.ts";
export { againstOnnx } from "./onnx.ts";
export { photoCalls } from "./photo-calls.ts";
export { againstScan } from "./search.ts";
export { startUp } from "./start-up.ts";
export { vaultCalls } from "./vault-calls.ts";
export { vaultRenewal } from "./vault-renewal.ts";
export { vaultSync } from "./vault-sync.ts";
