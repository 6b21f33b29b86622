export type { Bytes } from "./bytes.js";
export type { Progress } from "./download.js";
export { createEngine } from "./engine.js";
export type { Analysis, Engine, EngineOptions } from "./engine.js";
export { RidgeprintError } from "./errors.js";
export type { ErrorCode } from "./errors.js";
export type { ImageFile, ImageSource, RawPixels, Resolution } from "./input.js";
export { Template } from "./template.js";
export type { Advice, Backend, Comparison, Findings, GreyImage, Minutia } from "./types.js";
