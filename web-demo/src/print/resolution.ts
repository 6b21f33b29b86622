import type { ExtractOptions } from "ridgeprint";
import { find } from "../dom.js";
import { isPhoto } from "./camera.js";
import { isSample } from "./samples.js";

/** The field of a card in which a resolution can be typed. */
export class ResolutionField {
  readonly input: HTMLInputElement;

  constructor(card: HTMLElement, onChange?: () => void) {
    this.input = find(card, ".dpi input", HTMLInputElement);
    this.input.onchange = () => onChange?.();
    // Enter applies the value, and must not also submit a form.
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      onChange?.();
    };
  }

  /** What it says of a file. It is never meant for a sample, or for the camera's photo. */
  of(file: File): ExtractOptions {
    if (isPhoto(file)) return { source: "photo" };
    return this.input.value && !isSample(file) ? { dpi: this.input.valueAsNumber } : {};
  }

  show({ dpi }: ExtractOptions): void {
    this.input.value = String(dpi ?? "");
  }
}
