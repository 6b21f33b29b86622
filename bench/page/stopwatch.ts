/** Milliseconds for each run, by name. */
export type Times<Name extends string = string> = Record<Name, number[]>;

export class Stopwatch<Name extends string = string> {
  readonly times = {} as Times<Name>;
  #races = 0;

  async time<T>(name: Name, work: () => T | Promise<T>): Promise<T> {
    const started = performance.now();
    const outcome = work();
    // Work that is already done is not charged for a turn of the event loop.
    const result = outcome instanceof Promise ? await outcome : outcome;
    const elapsed = performance.now() - started;
    ((this.times as Partial<Times<Name>>)[name] ??= []).push(elapsed);
    return result;
  }

  async repeat(name: Name, runs: number, work: (run: number) => unknown): Promise<void> {
    for (let run = 0; run < runs; run++) await this.time(name, () => work(run));
  }

  /** Times each runner once. They take turns to go first, since whoever follows another finds colder caches. */
  async race(runners: Record<Name, () => unknown>): Promise<void> {
    const names = Object.keys(runners) as Name[];
    const first = this.#races++ % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)])
      await this.time(name, runners[name]);
  }
}
