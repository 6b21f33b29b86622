import type { Comparison } from "ridgeprint";
import { fromTemplate, make, part } from "../dom.js";
import { messageOf } from "../failures.js";
import { minutesAndSeconds } from "../words.js";
import type { Slot } from "./slot.js";

/** The package's default. */
const THRESHOLD = 40;
/** Odds beyond this score are extrapolated from too few impostors to quote. */
const HIGHEST_MEASURED_SCORE = 50;

interface Finding {
  headline: string;
  /** How many fingers the print was searched among. */
  among?: number;
  /** Anything to add to the figures. */
  detail?: string;
}

/** A decision in plain words, or the reason that there is none. */
export class Verdict {
  readonly element = fromTemplate("verdict");
  /** Counts questions, so that a slow answer to an earlier one is dropped. */
  #turn = 0;

  wait(headline: string, explanation: string): void {
    this.#show("waiting", headline, explanation);
  }

  fail(headline: string, explanation: string): void {
    this.#show("failed", headline, explanation);
  }

  /** A failure whose explanation ends in the time that is left. */
  countDown(headline: string, explanation: string, milliseconds: number, onEnd: () => void): void {
    this.fail(headline, explanation);
    // A screen reader is not to speak every second.
    const timer = make("strong", { role: "timer", ariaLive: "off" });
    part(this.element, ".explanation").append(timer, ".");
    const [turn, end] = [this.#turn, Date.now() + milliseconds];
    const tick = (): void => {
      if (turn !== this.#turn) return;
      const left = end - Date.now();
      timer.textContent = minutesAndSeconds(left);
      if (left > 0) setTimeout(tick, left % 1000 || 1000);
      else onEnd();
    };
    tick();
  }

  /** Says what the slots are waiting for. */
  waitFor(slots: Slot[], headline: string, explanation: string): void {
    const any = (state: string): boolean => slots.some((slot) => slot.state === state);
    if (any("failed")) this.fail("No verdict", "A print could not be used. The reason is beneath it.");
    else if (any("empty")) this.wait(headline, explanation);
    else this.wait("Comparing…", "This takes a moment.");
  }

  /** Passes on an answer, or its failure, unless something else has been shown meanwhile. */
  follow<T>(
    answer: Promise<T>,
    onAnswer: (answer: T) => void,
    onFailure = (error: unknown): void => this.fail("No verdict", messageOf(error)),
  ): void {
    const turn = ++this.#turn;
    answer.then(
      (value) => turn === this.#turn && onAnswer(value),
      (error: unknown) => turn === this.#turn && onFailure(error),
    );
  }

  decide({ match, score, cosine }: Comparison, { headline, among = 1, detail }: Finding): void {
    const threshold = THRESHOLD + allowance(among);
    const needed = match ? "" : " A match needs 1 in 10,000 or rarer.";
    const figures = [`Score ${score.toFixed(1)}`, `cosine of the embeddings ${cosine.toFixed(3)}`, detail];
    const explanation = odds(score, among) + needed;
    this.#show(match ? "match" : "no-match", headline, explanation, figures.filter(Boolean).join(" · "));
    part(this.element, ".fill").style.width = `${String(Math.min(score, 100))}%`;
    const mark = part(this.element, ".mark");
    mark.style.left = `${String(threshold)}%`;
    mark.textContent = `matches from ${threshold.toFixed(0)}`;
  }

  /** On a phone it is below the prints, out of sight. */
  reveal(): void {
    this.element.scrollIntoView({ block: "nearest" });
  }

  #show(state: string, headline: string, explanation: string, figures = ""): void {
    this.#turn++;
    this.element.dataset.state = state;
    part(this.element, "h2").textContent = headline;
    part(this.element, ".explanation").textContent = explanation;
    part(this.element, ".figures").textContent = figures;
    part(this.element, ".scale").hidden = !figures;
  }
}

/** How much higher the best of many scores must be, to mean as much as a single one. */
function allowance(among: number): number {
  return 10 * Math.log10(among);
}

function odds(score: number, among: number): string {
  const event =
    among > 1
      ? "strangers would find a print this alike here."
      : "pairs of different fingers look this alike.";
  const allowed = score - allowance(among);
  if (allowed < 3) return `Most ${event}`;
  // A search can be promised no more than the threshold, once its allowance takes up what was measured.
  const highest = Math.max(THRESHOLD, HIGHEST_MEASURED_SCORE - allowance(among));
  const oneIn = 10 ** (Math.min(allowed, highest) / 10);
  const count = Math.round(oneIn).toLocaleString("en", {
    maximumSignificantDigits: 2,
    roundingMode: "floor",
  });
  return `${allowed > highest ? "Fewer than" : "About"} 1 in ${count} ${event}`;
}
