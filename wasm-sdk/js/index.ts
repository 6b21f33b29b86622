export type { Bytes } from "./bytes.js";
export { createClient } from "./client/client.js";
export type * from "./client/types.js";
export type { Progress } from "./download.js";
export { createEngine } from "./engine.js";
export type { Engine, EngineOptions } from "./engine.js";
export { RidgeprintError } from "./errors.js";
export type { ErrorCode } from "./errors.js";
export type { ImageFile, ImageSource, RawPixels, Resolution } from "./input.js";
export { requestPersistence } from "./persistence.js";
export { fromDigitalPersona } from "./readers/digitalpersona.js";
export { fromMantra } from "./readers/mantra.js";
export { fromSecuGen } from "./readers/secugen.js";
export { Template } from "./template.js";
export type {
  Advice,
  Analysis,
  Assessment,
  Backend,
  Candidate,
  Comparison,
  Findings,
  Fingertip,
  GreyImage,
  Minutia,
  Person,
  PhotoReason,
  Region,
} from "./types.js";
export type {
  Gallery,
  GalleryEnrollOptions,
  GalleryEntry,
  GalleryOptions,
  GalleryRemoveOptions,
} from "./gallery/types.js";
export type {
  CallOptions,
  CompareOptions,
  ExtractOptions,
  SearchOptions,
  Source,
  VerifyOptions,
} from "./options.js";
export type { Print } from "./probe.js";
export type {
  EnrollOptions,
  FingerOptions,
  ImportOptions,
  SyncConflict,
  SyncOptions,
  SyncResult,
  Vault,
  VaultChange,
  VaultEntry,
  VaultFinger,
  VaultOptions,
} from "./vault/types.js";
