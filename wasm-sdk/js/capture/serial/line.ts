import { RidgeprintError } from "../../index.js";
import { type SensorPort, unavailable } from "./port.js";

/** Far more than an image. A device that sends more unasked is not a sensor. */
const MOST_UNREAD_BYTES = 1 << 18;

/** The bytes of an open port, read by count and with a time-out. It has one caller at a time. */
export class Line {
  /** Resolves once the port is let go, whether by `close` or by unplugging. */
  readonly closed: Promise<void>;
  readonly #port: SensorPort;
  #unread: number[] = [];
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #written: Promise<unknown> = Promise.resolve();
  #ended: RidgeprintError | undefined;
  #onNews: (() => void) | undefined;

  constructor(port: SensorPort) {
    this.#port = port;
    this.closed = this.#listen();
  }

  async write(bytes: Uint8Array): Promise<void> {
    this.#throwIfEnded();
    const writer = this.#port.writable?.getWriter();
    if (!writer) throw this.#end(unplugged());
    const written = writer.write(bytes).finally(() => writer.releaseLock());
    this.#written = written.catch(() => undefined);
    await written.catch((cause: unknown) => {
      throw this.#end(unplugged(cause));
    });
  }

  /** Gives nothing if the line falls silent for `patienceMs` first. */
  async read(count: number, patienceMs: number): Promise<Uint8Array | undefined> {
    while (this.#unread.length < count) if (!(await this.#news(patienceMs))) return undefined;
    return Uint8Array.from(this.#unread.splice(0, count));
  }

  /** Drops what has arrived. */
  discard(): void {
    this.#unread = [];
  }

  /** Drops what arrives until the line has been silent for `quietMs`, or `mostMs` have passed. */
  async drain(quietMs: number, mostMs: number): Promise<void> {
    const deadline = performance.now() + mostMs;
    do this.discard();
    while (performance.now() < deadline && (await this.#news(quietMs)));
  }

  close(): Promise<void> {
    this.#end(new RidgeprintError("closed", "this sensor was closed; open it again"));
    return this.closed;
  }

  /** After an error of framing or an overrun, a port has a new stream. After unplugging, it has none. */
  async #listen(): Promise<void> {
    while (!this.#ended && this.#port.readable) {
      const reader = (this.#reader = this.#port.readable.getReader());
      try {
        for (let next = await reader.read(); !next.done; next = await reader.read()) this.#take(next.value);
        this.#end(unplugged());
      } catch {
        // The packet that lost bytes fails its checksum.
      }
      reader.releaseLock();
    }
    this.#end(unplugged());
    await this.#written;
    await this.#port.close().catch(() => undefined);
  }

  #take(bytes: Uint8Array): void {
    if (this.#unread.length < MOST_UNREAD_BYTES) for (const byte of bytes) this.#unread.push(byte);
    this.#onNews?.();
  }

  /** Resolves to whether bytes came in time. */
  async #news(patienceMs: number): Promise<boolean> {
    this.#throwIfEnded();
    const came = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, patienceMs, false);
      this.#onNews = () => {
        clearTimeout(timer);
        resolve(true);
      };
    });
    this.#throwIfEnded();
    return came;
  }

  #end(why: RidgeprintError): RidgeprintError {
    this.#ended ??= why;
    this.discard();
    this.#reader?.cancel().catch(() => undefined);
    this.#onNews?.();
    return this.#ended;
  }

  #throwIfEnded(): void {
    if (this.#ended) throw this.#ended;
  }
}

function unplugged(cause?: unknown): RidgeprintError {
  return unavailable("the sensor was unplugged; plug it in, and open it again", cause);
}
