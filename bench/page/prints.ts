import { RidgeprintError } from "ridgeprint";

export interface LabelledPrint {
  folder: string;
  finger: string;
  url: string;
}

export async function bytesAt(url: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: HTTP ${String(response.status)}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** For `catch`: a print that is refused gives nothing, and any other failure stands. */
export function unlessRefused(error: unknown): undefined {
  const refusals = ["blank-image", "no-fingerprint", "several-fingers", "wrong-dpi"];
  if (error instanceof RidgeprintError && refusals.includes(error.code)) return undefined;
  throw error;
}
