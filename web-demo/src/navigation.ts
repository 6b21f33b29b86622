// The pages share one document, so that the engine loads once and prints stay where they were put.

import { part, showTrouble } from "./dom.js";
import { takeDropsAndPastes } from "./print/transfer.js";

export interface Page {
  /** Drops every print that the page holds. */
  forget(): void;
  /** Called each time that the page comes into view. */
  enter?(): void;
}

export function pageElement(name: string): HTMLElement {
  return part(document, `[data-page="${name}"]`);
}

/** Shows the page that the address names, or else the first. */
export function navigate(pages: Record<string, Page>): void {
  const current = (): string => {
    const name = location.hash.slice(1);
    return Object.hasOwn(pages, name) ? name : (Object.keys(pages)[0] ?? "");
  };

  function show(): void {
    for (const name of Object.keys(pages)) {
      const link = part(document, `nav [href="#${name}"]`);
      const shown = name === current();
      pageElement(name).hidden = !shown;
      link.ariaCurrent = shown ? "page" : null;
      if (shown) document.title = `${link.textContent} · Ridgeprint`;
    }
    pages[current()]?.enter?.();
  }

  window.onhashchange = () => {
    showTrouble("");
    show();
    part(pageElement(current()), "h1").focus();
  };
  takeDropsAndPastes(() => pageElement(current()));
  show();
}
