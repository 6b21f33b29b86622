import { requestPersistence, RidgeprintError, type Template, type VaultEntry } from "ridgeprint";
import { find, note, part, type Tone } from "../dom.js";
import { messageOf } from "../failures.js";
import { ResolutionField } from "../print/resolution.js";
import { offerSamples } from "../print/samples.js";
import { offerZone } from "../print/zone.js";
import { count, leftOut } from "../words.js";
import { areAlike, tidied } from "./names.js";
import { Touches } from "./touches.js";
import { changeVault, withVault } from "./vault.js";

/** Gathers touches of one finger, and stores them under a name. */
export class Enrolment {
  readonly element: HTMLFormElement;
  readonly #name: HTMLInputElement;
  readonly #replace: HTMLElement;
  readonly #resolution: ResolutionField;
  readonly #touches: Touches;
  readonly #onChange: () => void;
  /** The entry that the note speaks of: one just enrolled, or one whose name is taken. */
  #subject: VaultEntry | undefined;
  /** Touches and submissions are taken in turn, so that none sees the list half changed. */
  #queue = Promise.resolve();

  constructor(form: HTMLFormElement, onChange: () => void) {
    this.element = form;
    this.#onChange = onChange;
    this.#name = find(form, "[name=person]", HTMLInputElement);
    this.#replace = part(form, ".replace");
    this.#resolution = new ResolutionField(form, () => this.#inTurn(() => this.#readAgain()));
    const picker = offerZone(form, (files) => this.#inTurn(() => this.#add(files)));
    offerSamples(form, (files) => this.#inTurn(() => this.#add(files)));
    this.#touches = new Touches(part(form, ".touches"), (file) => {
      picker.focus();
      this.#inTurn(() => {
        this.#touches.discard(file);
        this.#guide();
      });
    });
    this.#name.oninput = () => {
      if (this.#subject) this.#guide();
      onChange();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#inTurn(() => this.#enrol());
    };
    this.#replace.onclick = () => {
      const old = this.#subject;
      this.#inTurn(() => this.#enrol(old));
    };
    this.#guide();
  }

  get justEnrolled(): string | undefined {
    return this.isUnderWay() ? undefined : this.#subject?.id;
  }

  isUnderWay(): boolean {
    return this.#touches.count > 0 || this.#name.value !== "";
  }

  /** Takes back what was said of an entry that has since been removed or replaced. */
  follow(entries: VaultEntry[]): void {
    const subject = this.#subject;
    const isSubject = ({ id, enrolledAt }: VaultEntry): boolean =>
      id === subject?.id && enrolledAt.getTime() === subject.enrolledAt.getTime();
    if (subject && !entries.some(isSubject)) this.#guide();
  }

  clear(): void {
    this.#inTurn(() => this.#reset());
  }

  #reset(): void {
    this.element.reset();
    this.#touches.clear();
    this.#guide();
  }

  #inTurn(step: () => Promise<void> | void): void {
    this.#queue = this.#queue.then(step).then(this.#onChange);
  }

  async #add(files: File[]): Promise<void> {
    const extra = await this.#touches.add(files, (file) => this.#resolution.of(file));
    const [guidance, tone] = this.#touches.guidance();
    if (extra.length === 0) this.#say(guidance, tone);
    else this.#say(`${guidance}\n${leftOut(extra)}: three touches are enough.`, "bad");
  }

  async #readAgain(): Promise<void> {
    if (await this.#touches.readAgain((file) => this.#resolution.of(file))) this.#guide();
  }

  async #enrol(replacing?: VaultEntry): Promise<void> {
    // A second press of Enter finds the form emptied by the first.
    if (!this.isUnderWay()) return;
    const [name, templates] = [tidied(this.#name.value), this.#touches.templates()];
    if (!name) this.#say("Give a name.", "bad");
    else if (this.#touches.count === 0) this.#say("Add at least one touch first.", "bad");
    else if (templates.length === 0) this.#say(`Not enrolled. ${this.#touches.guidance()[0]}`, "bad");
    else await this.#store(name, templates, replacing).catch((error: unknown) => this.#refuse(error));
  }

  async #store(name: string, templates: Template[], replacing: VaultEntry | undefined): Promise<void> {
    const holder =
      replacing ?? (await withVault((vault) => vault.list())).find(({ id }) => areAlike(id, name));
    if (holder && !replacing) {
      this.#say(
        `Not enrolled: ${holder.id} is already enrolled. Give another name, or replace them.`,
        "bad",
        holder,
      );
      this.#replace.textContent = `Replace ${holder.id}`;
      this.#replace.hidden = false;
      return;
    }
    const entry = await changeVault((vault) =>
      vault.enroll(holder?.id ?? name, templates, { replace: !!holder }),
    );
    // Only now is there something to keep, so only now is Firefox's prompt worth a visitor's while.
    void requestPersistence();
    this.#reset();
    this.#say(`${entry.id} is enrolled, from ${count(entry.touches, "touch", "touches")}.`, "good", entry);
  }

  #refuse(error: unknown): void {
    if (error instanceof RidgeprintError && error.touch !== undefined) this.#touches.markRefused(error.touch);
    this.#say(`Not enrolled: ${messageOf(error)}.`, "bad");
  }

  #guide(): void {
    this.#say(...this.#touches.guidance());
  }

  #say(text: string, tone: Tone, subject?: VaultEntry): void {
    this.#subject = subject;
    this.#replace.hidden = true;
    note(this.element, text, tone);
  }
}
