import { RidgeprintError } from "../../index.js";
import { nameOf } from "../failures.js";

/** The part of Web Serial's `SerialPort` that is used. TypeScript's own types lack it. */
export interface SensorPort {
  readonly readable: ReadableStream<Uint8Array> | null;
  readonly writable: WritableStream<Uint8Array> | null;
  open(options: { baudRate: number; bufferSize: number }): Promise<void>;
  close(): Promise<void>;
}

/** It holds a whole image, so that a busy page loses none of it. */
const BUFFER_SIZE = 1 << 16;

/** Opens a port, asking the user for one if none is given. */
export async function openPort(given: SensorPort | undefined, baudRate: number): Promise<SensorPort> {
  const port = given ?? (await askForPort());
  try {
    await port.open({ baudRate, bufferSize: BUFFER_SIZE });
    return port;
  } catch (cause) {
    throw unavailable(
      "the serial port could not be opened; plug it in, and close whatever else uses it",
      cause,
    );
  }
}

async function askForPort(): Promise<SensorPort> {
  const { serial } = ((globalThis as { navigator?: object }).navigator ?? {}) as {
    serial?: { requestPort(): Promise<SensorPort> };
  };
  if (!serial)
    throw unavailable("there is no Web Serial here; use a browser that has it, on HTTPS or localhost");
  try {
    return await serial.requestPort();
  } catch (cause) {
    if (nameOf(cause) === "NotFoundError") throw unavailable("no serial port was chosen; try again", cause);
    throw unavailable("the browser would not offer its serial ports; ask in answer to a click", cause);
  }
}

export function unavailable(message: string, cause?: unknown): RidgeprintError {
  return new RidgeprintError("reader-unavailable", message, { cause });
}
