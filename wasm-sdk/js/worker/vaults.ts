// A vault's share of the worker: the index of its embeddings, and the rules for enrolling and searching.

import { checkFingers, countIdentify, countVerify, VaultEntries, VaultIndex } from "#bindings";
import { concat } from "../bytes.js";
import type { Counted, FingerPrints, FoundInVault, Methods } from "../protocol.js";
import { splitTemplates } from "../template.js";
import { engineOf } from "./models.js";
import { state } from "./state.js";

const indexes = new Map<number, VaultIndex>();

function indexOf(handle: number): VaultIndex {
  let index = indexes.get(handle);
  if (!index) {
    indexes.set(handle, (index = new VaultIndex()));
    for (const [serial, embeddings] of state.indexes.get(handle) ?? []) index.insert(serial, embeddings);
  }
  return index;
}

export const vaultMethods: Pick<
  Methods,
  | "enrol"
  | "checkFingers"
  | "renew"
  | "countVerify"
  | "countIdentify"
  | "isResidue"
  | "searchVault"
  | "updateIndex"
  | "toDecrypt"
  | "dropIndex"
> = {
  enrol: async (model, prints, finger) => (await engineOf(model)).enrol(prints, finger) as FingerPrints[],

  checkFingers,

  async renew(model, templates, touch) {
    const renewed = (await engineOf(model)).renew(concat(templates), touch);
    return renewed && splitTemplates(renewed);
  },

  countVerify: (...args) => countVerify(...args) as Counted,
  countIdentify: (...args) => countIdentify(...args) as Counted,

  async isResidue(model, touch, earlier) {
    const engine = await engineOf(model);
    return earlier.some((template) => engine.isResidue(touch, template));
  },

  async searchVault(model, probe, decrypted, among, top, threshold) {
    const engine = await engineOf(model);
    const entries = new VaultEntries();
    try {
      for (const { id, fingers } of decrypted) entries.push(id, fingers);
      return entries.search(engine, probe, among, top, threshold) as FoundInVault;
    } finally {
      entries.free();
    }
  },

  updateIndex(handle, added, removed) {
    const index = indexOf(handle);
    const held = state.indexes.get(handle) ?? new Map<number, Uint8Array>();
    state.indexes.set(handle, held);
    for (const serial of removed) {
      index.remove(serial);
      held.delete(serial);
    }
    for (const [serial, embeddings] of added) {
      index.insert(serial, embeddings);
      held.set(serial, embeddings);
    }
  },

  toDecrypt: (handle, probe, top, widened) =>
    state.indexes.has(handle) ? [...indexOf(handle).toDecrypt(probe, top, widened)] : [],

  dropIndex(handle) {
    indexes.get(handle)?.free();
    indexes.delete(handle);
    state.indexes.delete(handle);
  },
};
