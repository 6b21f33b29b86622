// Drops and pastes, which may hold folders.

import { showTrouble } from "../dom.js";
import { give, receiverAt } from "./zone.js";

export function takeDropsAndPastes(pageInView: () => HTMLElement): void {
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => take(event, event.dataTransfer, receiverAt(pageInView(), event.target));
  document.onpaste = (event) => take(event, event.clipboardData, receiverAt(pageInView()));
}

function take(event: Event, transfer: DataTransfer | null, card: Element): void {
  const items = [...(transfer?.items ?? [])].filter(({ kind }) => kind === "file");
  // Text may be pasted into a field, but a dropped link must not take the visitor away from their prints.
  if (items.length > 0 || event.type === "drop") event.preventDefault();
  if (items.length === 0) return;
  Promise.all(items.map(filesOf)).then(
    (lists) => (lists.flat().length > 0 ? give(card, lists.flat()) : showTrouble("That folder is empty.")),
    () => showTrouble("That folder could not be read. Choose its files instead."),
  );
}

/** An item can be asked for its contents only while its event lasts. */
async function filesOf(item: DataTransferItem): Promise<File[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return filesUnder(entry);
  return file ? [file] : [];
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile)
    return [await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = (): Promise<FileSystemEntry[]> => new Promise((...ends) => reader.readEntries(...ends));
  const children = [];
  for (let some = await next(); some.length > 0; some = await next()) children.push(...some);
  const visible = children.filter(({ name }) => !name.startsWith("."));
  visible.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return (await Promise.all(visible.map(filesUnder))).flat();
}
