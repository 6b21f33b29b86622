// The places that take prints. Each is a card with a file picker and a camera button, on which files can also be dropped.

import { find, part, showTrouble } from "../dom.js";
import { photograph } from "./camera.js";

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
  part(card, ".camera").onclick = async () => {
    const photo = await photograph();
    if (photo) give(card, [photo]);
  };
  card.ondragover = () => zone.classList.add("dragging");
  card.ondragleave = card.ondrop = () => zone.classList.remove("dragging");
  return picker;
}

/** Marks the card of a page that takes the next paste. A paste goes by this mark alone, never by the focus. */
export function aimPastes(page: HTMLElement, card: HTMLElement): void {
  for (const other of page.querySelectorAll(".receiver")) other.classList.toggle("pasted-to", other === card);
}

/** The card that `target` is in or that shares a card with it, or else the one that is marked. */
export function receiverAt(page: HTMLElement, target?: EventTarget | null): Element {
  const near = target instanceof Element ? target.closest(".receiver, .card") : null;
  return (near?.matches(".receiver") ? near : near?.querySelector(".receiver")) ?? part(page, ".pasted-to");
}

export function give(card: Element, files: File[]): void {
  if (files.length === 0) return;
  showTrouble("");
  receivers.get(card)?.(files);
}
