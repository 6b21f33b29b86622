/**
 * Asks the browser not to evict this origin's storage, and resolves to whether it agreed. Firefox asks the user,
 * who may never answer, so nothing should wait for it.
 */
export async function requestPersistence(): Promise<boolean> {
  try {
    return await navigator.storage.persist();
  } catch {
    return false;
  }
}

/** Whether the browser has agreed already. This asks nobody. */
export async function isPersistent(): Promise<boolean> {
  try {
    return await navigator.storage.persisted();
  } catch {
    return false;
  }
}
