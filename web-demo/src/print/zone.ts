import type { ExtractOptions } from "ridgeprint";
import { find, part } from "../dom.js";
import { isSample } from "./samples.js";

/** Wires the file picker of the zone under `root`. Drops and pastes come through the page instead. */
export function offerZone(root: HTMLElement, accept: (files: File[]) => void): HTMLInputElement {
  const zone = part(root, ".zone");
  const picker = find(zone, "input", HTMLInputElement);
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    if (files.length > 0) accept(files);
  };
  zone.ondragover = () => zone.classList.add("dragging");
  zone.ondragleave = zone.ondrop = () => zone.classList.remove("dragging");
  return picker;
}

/** What the resolution field under `root` says of a file. It is never meant for a sample. */
export function statedResolution(root: HTMLElement, file: File): ExtractOptions {
  const field = find(root, ".dpi input", HTMLInputElement);
  return field.value && !isSample(file) ? { dpi: field.valueAsNumber } : {};
}
