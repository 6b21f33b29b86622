export interface CallOptions {
  /** Makes the call fail with `aborted`. A write that has begun is finished instead. */
  signal?: AbortSignal | undefined;
}

export interface ExtractOptions extends CallOptions {
  /** The image's resolution, whatever the file says. Without either, 500 is assumed. */
  dpi?: number | undefined;
}

export interface CompareOptions extends CallOptions {
  /** The score that counts as a match. The default, 40, admits one impostor in 10,000. */
  threshold?: number | undefined;
}

export interface VerifyOptions extends ExtractOptions, CompareOptions {}

export interface SearchOptions extends VerifyOptions {
  /** How many candidates to give at most, from 1 to 1,000. The default is 10. */
  top?: number | undefined;
}
