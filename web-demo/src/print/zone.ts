// The places that take prints. Each is a card with a file picker, on which files can also be dropped.

import { find, part, showTrouble } from "../dom.js";

type Accept = (files: File[]) => void;

const receivers = new WeakMap<Element, Accept>();

/** Makes a card take files, and gives its picker. */
export function offerZone(card: HTMLElement, accept: Accept): HTMLInputElement {
  card.classList.add("receiver");
  receivers.set(card, accept);
  const zone = part(card, ".zone");
  const picker = find(zone, "input", HTMLInputElement);
  picker.onchange = () => {
    give(card, [...(picker.files ?? [])]);
    picker.value = "";
  };
  card.ondragover = () => zone.classList.add("dragging");
  card.ondragleave = card.ondrop = () => zone.classList.remove("dragging");
  return picker;
}

/** Marks the card of a page that takes the next paste. A paste goes by this mark alone, never by the focus. */
export function aimPastes(page: HTMLElement, card: HTMLElement): void {
  for (const other of page.querySelectorAll(".receiver")) other.classList.toggle("pasted-to", other === card);
}

/** The card that `target` is in, or else the one that is marked. */
export function receiverAt(page: HTMLElement, target?: EventTarget | null): Element {
  return (target instanceof Element ? target.closest(".receiver") : null) ?? part(page, ".pasted-to");
}

export function give(card: Element, files: File[]): void {
  if (files.length === 0) return;
  showTrouble("");
  receivers.get(card)?.(files);
}
