import type { Transaction } from "./database.js";

export async function erase(
  transaction: Transaction,
  slots: string[],
  serials: number[] = [],
): Promise<void> {
  if (slots.length + serials.length === 0) return;
  const summaries = transaction.objectStore("summaries");
  const owned = await Promise.all(slots.map((slot) => summaries.index("slot").getAllKeys(slot)));
  await Promise.all([
    ...[...serials, ...owned.flat()].map((serial) => summaries.delete(serial)),
    ...slots.map((slot) => transaction.objectStore("entries").delete(slot)),
    ...slots.map((slot) => transaction.objectStore("failures").delete(slot)),
    // Deleted and not rewritten, because a vault that has filled its quota must still be able to shrink.
    transaction.objectStore("era").delete("current"),
  ]);
}

export async function dropUnusedModels(transaction: Transaction): Promise<void> {
  const models = transaction.objectStore("models");
  for (const model of await models.getAllKeys())
    if (!(await isUsed(transaction, model))) await models.delete(model);
}

async function isUsed(transaction: Transaction, model: string): Promise<boolean> {
  const index = transaction.objectStore("entries").index("model");
  if ((await index.getKey(model)) !== undefined) return true;
  for (let at = await index.openKeyCursor(null, "nextunique"); at; at = await at.continue())
    if (typeof at.key === "string" && at.key.includes(model)) return true;
  return false;
}
