// This entry takes its error class from the main one, so that `instanceof` holds for both. It therefore
// uses nothing of the package but what `index.ts` exports.

import { RidgeprintError } from "../index.js";

export function aborted(signal: AbortSignal): RidgeprintError {
  return new RidgeprintError("aborted", "the capture was aborted by its signal", { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw aborted(signal);
}

/** Stops waiting for `work` when the signal is aborted. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => signal && reject(aborted(signal));
    if (signal?.aborted) onAbort();
    signal?.addEventListener("abort", onAbort);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", onAbort));
  });
}

/** The name of a DOMException, or of any other error. */
export function nameOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.name : "";
}
