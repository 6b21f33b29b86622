/** Asks the browser not to evict this origin's storage. Firefox asks the user, so nothing should wait for it. */
export async function requestPersistence(): Promise<boolean> {
  try {
    return await navigator.storage.persist();
  } catch {
    return false;
  }
}
