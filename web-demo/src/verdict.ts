import type { Comparison } from "ridgeprint";
import { find } from "./dom.js";

/** Odds beyond this score are extrapolated from too few impostors to quote. */
const HIGHEST_MEASURED_SCORE = 50;

function part(id: string): HTMLElement {
  return find(document, `#${id}`, HTMLElement);
}

/** Shows that there is no verdict, and why. */
export function showNotice(state: "waiting" | "failed", headline: string, explanation: string): void {
  show(state, headline, explanation, "");
}

export function showVerdict({ match, score, cosine }: Comparison): void {
  const figures = `Score ${score.toFixed(1)} · cosine of the embeddings ${cosine.toFixed(3)}`;
  if (match) show("match", "Same finger", odds(score), figures);
  else show("no-match", "No match", `${odds(score)} A match needs 1 in 10,000 or rarer.`, figures);
  part("fill").style.width = `${String(Math.min(score, 100))}%`;
}

function show(state: string, headline: string, explanation: string, figures: string): void {
  part("verdict").dataset.state = state;
  part("headline").textContent = headline;
  part("explanation").textContent = explanation;
  part("figures").textContent = figures;
  part("scale").hidden = !figures;
}

function odds(score: number): string {
  if (score < 3) return "Most pairs of different fingers look this alike.";
  const oneIn = 10 ** (Math.min(score, HIGHEST_MEASURED_SCORE) / 10);
  const count = Math.round(oneIn).toLocaleString("en", {
    maximumSignificantDigits: 2,
    roundingMode: "floor",
  });
  return `${score > HIGHEST_MEASURED_SCORE ? "Fewer than" : "About"} 1 in ${count} pairs of different fingers look this alike.`;
}
