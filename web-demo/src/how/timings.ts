import type { Backend, Engine } from "ridgeprint";
import { make, part } from "../dom.js";
import { BACKEND_NAMES, startEngine, startup, timed } from "../engine.js";
import { messageOf } from "../failures.js";
import type { Capture, Slot } from "../print/slot.js";
import { duration } from "../words.js";

const MOST_RUNS = 5;
/** A software GPU takes seconds for each run. */
const ENOUGH_MS = 1000;

type Facts = Record<string, string>;

/** How long the print in a slot takes, on a backend of the visitor's choice. */
export class Timings {
  readonly #list: HTMLElement;
  readonly #buttons: HTMLElement[];
  readonly #slot: Slot;
  /** An engine for the backend that the pages do not use. Theirs stays, and their prints with it. */
  #spare: Promise<[Engine, number]> | undefined;
  #chosen: Backend | undefined;
  #measuring = new AbortController();

  constructor(card: HTMLElement, slot: Slot) {
    this.#list = part(card, ".timings");
    this.#slot = slot;
    this.#buttons = [...card.querySelectorAll<HTMLElement>("[data-backend]")];
    for (const button of this.#buttons) {
      button.onclick = () => {
        this.#chosen = button.dataset.backend as Backend;
        void this.measure();
      };
    }
  }

  async measure(): Promise<void> {
    this.#measuring.abort();
    const { signal } = (this.#measuring = new AbortController());
    const show = (facts: Facts): void => {
      const rows = Object.entries(facts).flatMap(([name, value]) => [
        make("dt", {}, name),
        make("dd", {}, value),
      ]);
      if (!signal.aborted) this.#list.replaceChildren(...rows);
    };
    const { capture, state } = this.#slot;
    try {
      const backend = this.#chosen ?? (await startup)[0].backend;
      for (const button of this.#buttons) button.ariaPressed = String(button.dataset.backend === backend);
      show({ "Runs on": BACKEND_NAMES[backend], "Download and start": "starting…" });
      const [engine, milliseconds] = await this.#engineOn(backend);
      const facts = (): Facts => ({
        "Runs on": BACKEND_NAMES[engine.backend],
        Model: engine.model.slice(0, 8),
        "Download and start": duration(milliseconds),
      });
      const waiting = capture && state !== "failed" ? "measuring…" : "needs a print";
      show({ ...facts(), Extraction: waiting, Comparison: waiting });
      if (!capture || state !== "ready") return;
      const times = await timesOf(engine, capture, signal);
      show({ ...facts(), ...times });
    } catch (error) {
      show({ "Not timed": messageOf(error) });
    }
  }

  async #engineOn(backend: Backend): Promise<[Engine, number]> {
    if ((await startup)[0].backend === backend) return startup;
    this.#spare ??= startEngine({ backend });
    this.#spare.catch(() => (this.#spare = undefined));
    return this.#spare;
  }
}

async function timesOf(engine: Engine, { file, options }: Capture, signal: AbortSignal): Promise<Facts> {
  const extract = (): ReturnType<Engine["extract"]> => engine.extract(file, { ...options, signal });
  const template = await extract();
  return {
    Extraction: await median(extract),
    Comparison: await median(() => engine.compare(template, template)),
  };
}

async function median(call: () => Promise<unknown>): Promise<string> {
  const times = [];
  const deadline = performance.now() + ENOUGH_MS;
  do times.push((await timed(call))[1]);
  while (times.length < MOST_RUNS && performance.now() < deadline);
  return duration(times.sort((a, b) => a - b)[times.length >> 1] ?? NaN);
}
