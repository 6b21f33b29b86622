// Times in milliseconds, as Markdown tables.

export function percentile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
  if (value === undefined) throw new Error("nothing was timed; give several impressions of several fingers");
  return value;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** The median and the 95th percentile. */
export function spread(values: number[], unit = "ms"): string {
  return `${figure(median(values))} / ${figure(percentile(values, 0.95))} ${unit}`;
}

export function printTable(heading: string[], rows: string[][]): void {
  const widths = heading.map((_, at) => Math.max(...[heading, ...rows].map((row) => row[at]?.length ?? 0)));
  const line = (row: string[]): string =>
    `| ${widths.map((width, at) => (row[at] ?? "").padEnd(width)).join(" | ")} |`;
  console.log(["", ...[heading, widths.map((width) => "-".repeat(width)), ...rows].map(line)].join("\n"));
}

/** Each row is a stage, with Ridgeprint's times and the baseline's for the same work. */
export function printRace(baseline: string, rows: [stage: string, ours: number[], theirs: number[]][]): void {
  printTable(
    ["Stage", "Runs", "Ridgeprint, median / p95", baseline, "Times as fast"],
    rows.map(([stage, ours, theirs]) => [
      stage,
      String(ours.length),
      spread(ours),
      spread(theirs),
      figure(median(theirs) / median(ours)),
    ]),
  );
}
