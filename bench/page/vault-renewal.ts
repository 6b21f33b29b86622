// Whether moving to another model makes a vault reject its people more often.

import { createEngine, type Vault } from "ridgeprint";
import { bytesAt } from "./prints.ts";

export interface Renewals {
  fingers: number;
  moved: number;
  attempts: number;
  /** Genuine touches that were rejected by a vault that stays as it is, and by one that moves. */
  rejectedStaying: number;
  rejectedMoving: number;
  /** Those that only the one that moves rejected. */
  worseOff: number;
}

/** Enrols the first `touches` of each finger with the model at `earlierUrl`, and verifies the rest in turn. */
export async function vaultRenewal(
  earlierUrl: string,
  fingers: string[][],
  touches: number,
): Promise<Renewals> {
  const [earlier, engine] = [await createEngine({ model: earlierUrl }), await createEngine()];
  const counts: Renewals = {
    fingers: 0,
    moved: 0,
    attempts: 0,
    rejectedStaying: 0,
    rejectedMoving: 0,
    worseOff: 0,
  };
  const staying = await earlier.openVault("staying", { throttle: false });
  const enrolling = await earlier.openVault("moving");
  const moving = await engine.openVault("moving", { throttle: false });
  for (const [index, urls] of fingers.entries()) {
    const [id, prints] = [String(index), await Promise.all(urls.map(bytesAt))];
    const enrol = (vault: Vault): Promise<unknown> =>
      vault.enroll(id, prints.slice(0, touches), { allowDuplicate: true });
    if (!(await enrol(staying).catch(() => undefined))) continue;
    await enrol(enrolling);
    counts.fingers++;
    for (const print of prints.slice(touches)) {
      const rejects = async (vault: Vault): Promise<boolean> =>
        !(await vault.verify(id, print).catch(() => undefined))?.match;
      const [before, after] = [await rejects(staying), await rejects(moving)];
      counts.attempts++;
      counts.rejectedStaying += Number(before);
      counts.rejectedMoving += Number(after);
      counts.worseOff += Number(after && !before);
    }
  }
  counts.moved = counts.fingers - (await moving.due()).length;
  await Promise.all([staying.destroy(), moving.destroy()]);
  return counts;
}
