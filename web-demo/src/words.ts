import type { Analysis, Template } from "ridgeprint";

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;
}

export function duration(milliseconds: number): string {
  // Some browsers' clocks tick no faster.
  if (milliseconds < 1) return "under 1\u00a0ms";
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)}\u00a0ms`;
}

/** A wait, as a person would say it. */
export function minutesAndSeconds(milliseconds: number): string {
  const whole = Math.ceil(milliseconds / 1000);
  const [minutes, seconds] = [Math.floor(whole / 60), whole % 60];
  return [minutes > 0 && count(minutes, "minute"), seconds > 0 && count(seconds, "second")]
    .filter(Boolean)
    .join(" ");
}

export function leftOut(files: File[]): string {
  const [{ name } = { name: "" }, ...others] = files;
  return others.length > 0
    ? `${name} and ${count(others.length, "other file")} were left out`
    : `${name} was left out`;
}

export function degrees(radians: number): string {
  return `${Math.abs((radians * 180) / Math.PI).toFixed(0)}°`;
}

/** A reader's resolution. A photo has none, so it gives the fingertips that were read. */
export function origin({ dpi, fingertips, template }: Analysis): string {
  return fingertips.length > 0 ? count(template.fingers, "fingertip") : `${String(dpi)} dpi`;
}

/** The headline of a match. */
export function sameness(a: Template, b: Template): string {
  return Math.min(a.fingers, b.fingers) > 1 ? "Same hand" : "Same finger";
}
