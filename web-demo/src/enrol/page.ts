import type { VaultEntry } from "ridgeprint";
import { find, part } from "../dom.js";
import { type Page, pageElement } from "../navigation.js";
import { aimPastes } from "../print/zone.js";
import { Enrolment } from "./enrolment.js";
import { alphabetically } from "./names.js";
import { Roll } from "./roll.js";
import { glanceAtVault, watchVault, withVault } from "./vault.js";
import { Verification } from "./verification.js";

export class EnrolPage implements Page {
  readonly #element = pageElement("enrol");
  readonly #roll = new Roll(part(this.#element, ".roll"));
  readonly #enrolment = new Enrolment(find(this.#element, ".enrolment", HTMLFormElement), () => this.#aim());
  readonly #verification = new Verification(part(this.#element, ".verification"));
  #anyoneEnrolled = false;
  /** Counts readings of the vault, so that a slow one does not overwrite later news. */
  #turn = 0;

  /** `forgetAll` drops the prints that every page holds. */
  constructor(forgetAll: () => void) {
    watchVault((change) => {
      if (change === "changed") {
        this.#follow(withVault((vault) => vault.list()));
        return;
      }
      this.#turn++;
      forgetAll();
      this.#show([]);
      this.#roll.showErased();
    });
    this.#aim();
  }

  enter(): void {
    this.#follow(glanceAtVault());
  }

  forget(): void {
    this.#enrolment.clear();
    this.#verification.clear();
  }

  #follow(listing: Promise<VaultEntry[]>): void {
    const turn = ++this.#turn;
    listing.then(
      (entries) => turn === this.#turn && this.#show(entries.sort(alphabetically)),
      (error: unknown) => turn === this.#turn && this.#roll.showFailure(error),
    );
  }

  #show(entries: VaultEntry[]): void {
    this.#anyoneEnrolled = entries.length > 0;
    this.#roll.show(entries);
    this.#enrolment.follow(entries);
    this.#verification.follow(entries, this.#enrolment.justEnrolled);
    this.#aim();
  }

  /** A paste goes to the step that is due. */
  #aim(): void {
    const isEnrolling = this.#enrolment.isUnderWay() || !this.#anyoneEnrolled;
    aimPastes(this.#element, (isEnrolling ? this.#enrolment : this.#verification).element);
  }
}
