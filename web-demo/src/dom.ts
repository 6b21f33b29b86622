/** The element that the page is known to have. */
export function find<T extends Element>(root: ParentNode, selector: string, kind: new () => T): T {
  const element = root.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

export function part(root: ParentNode, selector: string): HTMLElement {
  return find(root, selector, HTMLElement);
}

/** A new element. Strings among its children stay text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function fromTemplate(id: string): HTMLElement {
  return part(document.importNode(find(document, `#${id}`, HTMLTemplateElement).content, true), "*");
}

export type Tone = "plain" | "good" | "bad";

/** Writes the status line of a card. */
export function note(card: HTMLElement, text: string, tone: Tone = "plain"): void {
  const line = part(card, ".note");
  line.textContent = text;
  line.dataset.tone = tone;
}

/** Shows a failure that belongs to no one card, until the visitor gives a print or turns the page. */
export function showTrouble(text: string): void {
  const banner = part(document, "#trouble");
  banner.textContent = text;
  if (text) banner.scrollIntoView({ block: "nearest" });
}
