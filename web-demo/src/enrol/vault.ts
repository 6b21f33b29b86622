// The demo's vault. It is opened only when it is needed, so that erasing it leaves nothing behind.

import { RidgeprintError, type Vault } from "ridgeprint";
import { ready } from "../engine.js";

const NAME = "demo";

let opened: Promise<Vault> | undefined;

function open(): Promise<Vault> {
  opened ??= ready.then((engine) => engine.openVault(NAME));
  opened.catch(() => (opened = undefined));
  return opened;
}

export async function withVault<T>(use: (vault: Vault) => Promise<T>): Promise<T> {
  try {
    return await use(await open());
  } catch (error) {
    if (!(error instanceof RidgeprintError && error.code === "closed")) throw error;
    // Another tab erased it.
    opened = undefined;
    return use(await open());
  }
}

/** This needs no key, so it erases even a vault that does not open. */
export async function eraseVault(): Promise<void> {
  opened = undefined;
  await (await ready).destroyVault(NAME);
}
