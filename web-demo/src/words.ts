/** An error's text, with no full stop, to set in a sentence. */
export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;
}

export function duration(milliseconds: number): string {
  // Some browsers' clocks tick no faster.
  if (milliseconds < 1) return "under 1\u00a0ms";
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)}\u00a0ms`;
}

export function degrees(radians: number): string {
  return `${Math.abs((radians * 180) / Math.PI).toFixed(0)}°`;
}
