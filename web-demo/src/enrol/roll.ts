import type { VaultEntry } from "ridgeprint";
import { confirmed } from "../confirmation.js";
import { make, note, part } from "../dom.js";
import { messageOf } from "../failures.js";
import { count } from "../words.js";
import { changeVault, eraseVault } from "./vault.js";

/** The list of who is enrolled, with the ways to take them off it. */
export class Roll {
  readonly #element: HTMLElement;

  constructor(element: HTMLElement) {
    this.#element = element;
    part(element, ".erase").onclick = () => void this.#erase();
  }

  show(entries: VaultEntry[]): void {
    part(this.#element, ".people").replaceChildren(...entries.map((entry) => this.#row(entry)));
    note(this.#element, entries.length === 0 ? "No one is enrolled yet." : "");
  }

  showErased(): void {
    this.show([]);
    note(this.#element, "Everything is erased: the vault, its key, and every print in every tab.", "good");
  }

  showFailure(error: unknown): void {
    note(this.#element, `The vault could not be used: ${messageOf(error)}.`, "bad");
  }

  #row({ id, touches, quality, enrolledAt, due }: VaultEntry): HTMLElement {
    const date = enrolledAt.toLocaleDateString("en-GB", { dateStyle: "medium" });
    const facts = [count(touches, "touch", "touches"), `quality ${String(quality)}`, date];
    if (due) facts.push("from an earlier model: enrol again when convenient");
    const remove = make("button", { type: "button", ariaLabel: `Remove ${id}` }, "Remove");
    remove.onclick = () => void this.#remove(id);
    const who = make("span", {}, make("strong", {}, id), make("small", {}, facts.join(" · ")));
    return make("li", {}, who, remove);
  }

  async #remove(id: string): Promise<void> {
    if (!(await confirmed(`Remove ${id}?`, "They would have to enrol again.", "Yes, remove"))) return;
    // The button is about to go, and would take the keyboard's place on the page with it.
    part(this.#element, "h2").focus();
    await changeVault((vault) => vault.remove(id)).catch((error: unknown) => this.showFailure(error));
  }

  async #erase(): Promise<void> {
    const consequence = "Everyone enrolled, and every print in this site's tabs, will be gone for good.";
    if (!(await confirmed("Erase everything?", consequence, "Yes, erase"))) return;
    await eraseVault().catch((error: unknown) => this.showFailure(error));
  }
}
