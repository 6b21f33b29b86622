import { type CallOptions, type RawPixels, RidgeprintError } from "../../index.js";
import { abortable, throwIfAborted } from "../failures.js";
import { Conversation } from "./conversation.js";
import { Line } from "./line.js";
import { openPort, type SensorPort } from "./port.js";

export interface SensorOptions extends CallOptions {
  /** A port that is not open. Without one the browser asks the user, so call in answer to a click. */
  port?: SensorPort | undefined;
  /** The default is the factory's, 57,600. */
  baudRate?: number | undefined;
  /** The default is the factory's, 0. */
  password?: number | undefined;
  /** The default is the factory's, 0xFFFFFFFF. */
  address?: number | undefined;
  /** The sensor's resolution, which it does not state. It is passed on with each image. */
  dpi?: number | undefined;
  /** How long the sensor may be silent when an answer is due. The default is 2,000. */
  timeoutMs?: number | undefined;
}

export interface TouchOptions extends CallOptions {
  /** Called when the finger may be lifted. The image then takes seconds to arrive. */
  onTouch?: (() => void) | undefined;
}

/** An R307, AS608 or R503 on a serial port. */
export interface Sensor {
  /** Waits for a finger, and gives its image, which any call of an engine takes. Calls are served in turn. */
  capture(options?: TouchOptions): Promise<RawPixels>;
  /** Resolves once the port is let go, whether by `close` or by unplugging. */
  readonly closed: Promise<void>;
  /** Lets go of the port. Pending and later calls fail with `closed`. */
  close(): Promise<void>;
}

const SCAN_PAUSE_MS = 50;

/** Opens a serial port, and checks that a sensor answers on it. */
export async function openSensor(options: SensorOptions = {}): Promise<Sensor> {
  const {
    port,
    dpi,
    signal,
    baudRate = 57_600,
    password = 0,
    address = 0xffffffff,
    timeoutMs = 2000,
  } = options;
  checkRange({ password, address }, 0, 0xffffffff);
  checkRange({ baudRate, timeoutMs }, 1, 1_000_000);
  throwIfAborted(signal);
  const line = new Line(await openPort(port, baudRate));
  const conversation = new Conversation(line, address, timeoutMs);
  try {
    await abortable(conversation.greet(password), signal);
  } catch (error) {
    await line.close();
    throw error;
  }

  let queue: Promise<unknown> = Promise.resolve();
  return {
    capture(touch = {}) {
      const image = queue.then(() => nextImage(conversation, touch));
      queue = image.catch(() => undefined);
      return abortable(
        image.then((pixels) => ({ ...pixels, dpi })),
        touch.signal,
      );
    },
    closed: line.closed,
    close: () => line.close(),
  };
}

async function nextImage(conversation: Conversation, { signal, onTouch }: TouchOptions): Promise<RawPixels> {
  throwIfAborted(signal);
  while (!(await conversation.scan())) {
    await new Promise((resolve) => setTimeout(resolve, SCAN_PAUSE_MS));
    throwIfAborted(signal);
  }
  throwIfAborted(signal);
  onTouch?.();
  return conversation.upload();
}

function checkRange(values: Record<string, number>, least: number, most: number): void {
  for (const [name, value] of Object.entries(values)) {
    if (Number.isInteger(value) && value >= least && value <= most) continue;
    const range = `from ${String(least)} to ${String(most)}`;
    throw new RidgeprintError("invalid-argument", `give the option ${name} as a whole number ${range}`);
  }
}
