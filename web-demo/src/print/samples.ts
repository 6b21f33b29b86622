import { addressOf } from "../address.js";
import { showTrouble } from "../dom.js";
import { messageOf, SiteError } from "../failures.js";

const HAND = "hand_";

const samples = new WeakSet<File>();

/** Whether this is one of the site's own prints, whose resolution is known. */
export function isSample(file: File): boolean {
  return samples.has(file);
}

export async function fetchSample(name: string): Promise<Blob> {
  const response = await fetch(addressOf(`samples/${name}`)).catch(() => undefined);
  if (!response?.ok) throw new SiteError("check the connection, and try again");
  return response.blob();
}

export async function sampleFile(name: string): Promise<File> {
  const [finger = "", touch = ""] = name.replace(HAND, "").split(/[_.]/);
  const which = touch === "poor" ? "poor touch" : `touch ${touch}`;
  const title = name.startsWith(HAND)
    ? `Synthetic hand ${finger}, photo ${touch}`
    : `Synthetic finger ${finger}, ${which}`;
  const file = new File([await fetchSample(name)], title);
  samples.add(file);
  return file;
}

/** Wires the buttons under `root`. Commas in `data-samples` part what successive presses give. */
export function offerSamples(root: HTMLElement, accept: (files: File[]) => void): void {
  for (const button of root.querySelectorAll<HTMLElement>("[data-samples]")) {
    const turns = button.dataset.samples?.split(", ") ?? [];
    let presses = 0;
    button.onclick = () => {
      showTrouble("");
      const names = turns[presses++ % turns.length]?.split(" ") ?? [];
      Promise.all(names.map(sampleFile)).then(accept, (error: unknown) =>
        showTrouble(`The samples could not be loaded: ${messageOf(error)}.`),
      );
    };
  }
}
