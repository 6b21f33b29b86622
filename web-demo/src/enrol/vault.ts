// The demo's vault, and news of its changes for every tab. It is opened only when it is needed, so that
// erasing it leaves nothing behind.

import { RidgeprintError, type Vault, type VaultEntry } from "ridgeprint";
import { ready } from "../engine.js";

export type Change = "changed" | "erased";

const NAME = "demo";
const CHANNEL = "ridgeprint-demo";

const news = new BroadcastChannel(CHANNEL);
let opened: Promise<Vault> | undefined;

/** A channel hears every other, so this tab learns of its own changes as it does of another's. */
export function watchVault(listener: (change: Change) => void): void {
  new BroadcastChannel(CHANNEL).onmessage = ({ data }: MessageEvent<Change>) => listener(data);
}

function open(): Promise<Vault> {
  opened ??= ready.then((engine) => engine.openVault(NAME, { persist: false }));
  opened.catch(() => (opened = undefined));
  return opened;
}

export async function withVault<T>(use: (vault: Vault) => Promise<T>): Promise<T> {
  try {
    return await use(await open());
  } catch (error) {
    if (!meansErased(error)) throw error;
    opened = undefined;
    return use(await open());
  }
}

/** Who is enrolled. It does not make a new vault in the place of one that was erased. */
export async function glanceAtVault(): Promise<VaultEntry[]> {
  try {
    return await (await open()).list();
  } catch (error) {
    if (meansErased(error)) return [];
    throw error;
  }
}

export async function changeVault<T>(change: (vault: Vault) => Promise<T>): Promise<T> {
  const result = await withVault(change);
  news.postMessage("changed" satisfies Change);
  return result;
}

/** This needs no key, so it erases even a vault that does not open. */
export async function eraseVault(): Promise<void> {
  await (await ready).destroyVault(NAME);
  news.postMessage("erased" satisfies Change);
}

function meansErased(error: unknown): boolean {
  return error instanceof RidgeprintError && error.code === "closed";
}
