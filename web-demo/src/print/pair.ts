// Two slots whose prints are compared with each other.

import type { Slot } from "./slot.js";

export type Pair = [Slot, Slot];

/** One file goes where it was aimed, and two fill both sides. Samples come and go together. */
export function shareOut(files: File[], [first, second]: Pair, aimedAt: Slot): void {
  for (const slot of [first, second]) if (slot.holdsSample) slot.clear();
  if (files.length === 1) aimedAt.accept(files);
  else {
    first.accept(files.slice(0, 1));
    second.accept(files.slice(1));
  }
}

/** The first side that has no print of the visitor's, or else the second. */
export function nextOf(pair: Pair): Slot {
  return (
    pair.find(({ state, holdsSample }) => holdsSample || state === "empty" || state === "failed") ?? pair[1]
  );
}
