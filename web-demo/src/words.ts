export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;
}

export function duration(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)}\u00a0ms`;
}

export function degrees(radians: number): string {
  return `${Math.abs((radians * 180) / Math.PI).toFixed(0)}°`;
}
