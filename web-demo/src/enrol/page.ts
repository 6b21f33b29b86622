import type { VaultEntry } from "ridgeprint";
import { find, make, note, part } from "../dom.js";
import { type Page, pageElement } from "../navigation.js";
import { count, messageOf } from "../words.js";
import { Enrolment } from "./enrolment.js";
import { eraseVault, withVault } from "./vault.js";
import { Verification } from "./verification.js";

const NO_ONE = "No one is enrolled yet.";

export class EnrolPage implements Page {
  readonly #element = pageElement("enrol");
  readonly #roll = part(this.#element, ".roll");
  readonly #enrolment = new Enrolment(
    find(this.#element, ".enrolment", HTMLFormElement),
    (id) => void this.#refresh(id),
  );
  readonly #verification = new Verification(part(this.#element, ".verification"));

  /** `forgetAll` drops the prints that every page holds. */
  constructor(forgetAll: () => void) {
    part(this.#roll, ".erase").onclick = () => {
      forgetAll();
      void this.#attempt(async () => {
        await eraseVault();
        this.#show([]);
        note(this.#roll, "Everything is erased: the vault, its key, and every print in this tab.", "good");
      });
    };
  }

  enter(): void {
    void this.#refresh();
  }

  /** Files go where they were aimed or, failing that, to the step that is due. */
  accept(files: File[], target: Node | null): void {
    const steps = [this.#enrolment, this.#verification];
    const due = this.#enrolment.isUnderWay() ? this.#enrolment : this.#verification;
    (steps.find((step) => step.element.contains(target)) ?? due).accept(files);
  }

  forget(): void {
    this.#enrolment.clear();
    this.#verification.clear();
  }

  #refresh(justEnrolled?: string): Promise<void> {
    return this.#attempt(async () => this.#show(await withVault((vault) => vault.list()), justEnrolled));
  }

  #show(entries: VaultEntry[], justEnrolled?: string): void {
    const ids = entries.map(({ id }) => id);
    part(this.#roll, ".people").replaceChildren(...entries.map((entry) => this.#row(entry)));
    note(this.#roll, entries.length === 0 ? NO_ONE : "");
    this.#enrolment.setEnrolled(ids);
    this.#verification.setEnrolled(ids, justEnrolled);
  }

  #row({ id, touches, quality, enrolledAt, due }: VaultEntry): HTMLElement {
    const date = enrolledAt.toLocaleDateString("en-GB", { dateStyle: "medium" });
    const facts = [count(touches, "touch", "touches"), `quality ${String(quality)}`, date];
    if (due) facts.push("from an earlier model: enrol again when convenient");
    const remove = make("button", { type: "button", ariaLabel: `Remove ${id}` }, "Remove");
    remove.onclick = () =>
      this.#attempt(async () => {
        await withVault((vault) => vault.remove(id));
        // The button is about to go, and would take the keyboard's place on the page with it.
        part(this.#roll, "h2").focus();
        await this.#refresh();
      });
    const who = make("span", {}, make("strong", {}, id), make("small", {}, facts.join(" · ")));
    return make("li", {}, who, remove);
  }

  async #attempt(action: () => Promise<void>): Promise<void> {
    try {
      await action();
    } catch (error) {
      note(this.#roll, `The vault could not be used: ${messageOf(error)}.`, "bad");
    }
  }
}
