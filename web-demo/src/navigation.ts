// The pages share one document, so that the engine loads once and prints stay where they were put.

import { part } from "./dom.js";

export interface Page {
  /** Takes files that were dropped or pasted on `target`. */
  accept(files: File[], target: Node | null): void;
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

  function give(transfer: DataTransfer | null, target: EventTarget | null): void {
    const files = [...(transfer?.files ?? [])];
    if (files.length > 0) pages[current()]?.accept(files, target instanceof Node ? target : null);
  }

  window.onhashchange = () => {
    show();
    part(pageElement(current()), "h1").focus();
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    give(event.dataTransfer, event.target);
  };
  document.onpaste = (event) => give(event.clipboardData, event.target);
  show();
}
