// The failures that several of a vault's calls share.

import { RidgeprintError } from "../errors.js";

export function damagedEntry(id?: string): RidgeprintError {
  const message =
    id === undefined
      ? "a record in the vault is damaged, and was passed over; call removeDamaged, and enrol whoever is missing"
      : `the record of ${JSON.stringify(id)} is damaged; enrol it again with { replace: true }, or remove it`;
  return new RidgeprintError("damaged-record", message);
}

export function damagedModel(model: string): RidgeprintError {
  return new RidgeprintError(
    "damaged-record",
    `the vault's copy of model ${model} is damaged, so its entries cannot be compared; import an export, or enrol them again`,
  );
}

export function unknownId(id: string): RidgeprintError {
  return new RidgeprintError(
    "unknown-id",
    `${JSON.stringify(id)} is not enrolled in this vault; enrol it first`,
  );
}

export function alreadyEnrolled(id: string, finger?: string): RidgeprintError {
  const taken =
    finger === undefined ? "is already enrolled" : `already has a finger named ${JSON.stringify(finger)}`;
  return new RidgeprintError(
    "duplicate-id",
    `${JSON.stringify(id)} ${taken}, so nothing was changed; pass { replace: true } to replace it`,
  );
}

/** Whether a call ended for a reason that has nothing to do with its prints. */
export function isInterruption(error: unknown): boolean {
  return !(error instanceof RidgeprintError) || ["aborted", "disposed"].includes(error.code);
}
