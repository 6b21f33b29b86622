import { type RawPixels, RidgeprintError } from "../../index.js";
import type { Line } from "./line.js";
import { bigEndian, commandPacket, type Fault, KIND, readPacket } from "./packets.js";

const COMMAND = { scan: 0x01, upload: 0x0a, password: 0x13 };
const STATUS = { done: 0x00, notUnderstood: 0x01, noFinger: 0x02, badScan: 0x03, wrongPassword: 0x13 };

/** A module does not say its size, so it is known by the length of its image: the R307 and AS608, and the R503. */
const SIZES = [
  { width: 256, height: 288 },
  { width: 192, height: 192 },
];
const LONGEST_IMAGE = Math.max(...SIZES.map(({ width, height }) => (width * height) / 2));

const ATTEMPTS = 3;
const QUIET_MS = 200;
/** An image takes 42 seconds at the slowest rate. */
const LONGEST_DRAIN_MS = 45_000;

const ADVICE: Record<Fault, string> = {
  silent: "the sensor does not answer; check its power, its wiring, its address and the baud rate",
  garbled: "the sensor's answers arrive damaged; check its wiring and the baud rate",
};

/** The commands of a module. Each is seen through to its end, so that no answer is taken for the next one's. */
export class Conversation {
  readonly #line: Line;
  readonly #address: number;
  readonly #patienceMs: number;

  constructor(line: Line, address: number, patienceMs: number) {
    this.#line = line;
    this.#address = address;
    this.#patienceMs = patienceMs;
  }

  async greet(password: number): Promise<void> {
    const status = await this.#persist(() => this.#ask([COMMAND.password, ...bigEndian(password, 4)]));
    if (status === STATUS.wrongPassword) throw failed("the sensor refused the password; give its own");
    if (status !== STATUS.done) throw reported(status);
  }

  /** Resolves to whether the module now holds the image of a finger. */
  async scan(): Promise<boolean> {
    const status = await this.#persist(() => this.#ask([COMMAND.scan]));
    if (status === STATUS.noFinger || status === STATUS.badScan) return false;
    if (status !== STATUS.done) throw reported(status);
    return true;
  }

  /** The module keeps its image, so a damaged transfer is made again without another touch. */
  upload(): Promise<RawPixels> {
    return this.#persist(async () => {
      const status = await this.#ask([COMMAND.upload]);
      if (typeof status === "string") return status;
      if (status !== STATUS.done) throw reported(status);
      return this.#image();
    });
  }

  async #ask(command: number[]): Promise<number | Fault> {
    this.#line.discard();
    await this.#line.write(commandPacket(this.#address, command));
    const reply = await readPacket(this.#line, this.#patienceMs, true);
    if (typeof reply === "string") return reply;
    const [status = STATUS.notUnderstood] = reply.payload;
    return reply.kind !== KIND.reply || status === STATUS.notUnderstood ? "garbled" : status;
  }

  async #image(): Promise<RawPixels | Fault> {
    const bytes: number[] = [];
    for (let kind: number = KIND.data; kind !== KIND.lastData;) {
      const packet = await readPacket(this.#line, this.#patienceMs, false);
      if (typeof packet === "string") return packet;
      ({ kind } = packet);
      const isData = kind === KIND.lastData || (kind === KIND.data && packet.payload.length > 0);
      if (!isData || bytes.push(...packet.payload) > LONGEST_IMAGE) return "garbled";
    }
    const size = SIZES.find(({ width, height }) => width * height === 2 * bytes.length);
    if (size) return { ...size, pixels: Uint8Array.from(bytes), bits: 4 };
    const sent = `the sensor sent an image of ${String(bytes.length)} bytes`;
    throw failed(
      `${sent}, which is not that of an R307, AS608 or R503; if it is one of these, capture again`,
    );
  }

  async #persist<T extends number | object>(exchange: () => Promise<T | Fault>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const outcome = await exchange();
      if (typeof outcome !== "string") return outcome;
      await this.#line.drain(QUIET_MS, LONGEST_DRAIN_MS);
      if (attempt === ATTEMPTS) throw failed(ADVICE[outcome]);
    }
  }
}

function failed(message: string): RidgeprintError {
  return new RidgeprintError("reader-failed", message);
}

function reported(status: number): RidgeprintError {
  return failed(
    `the sensor reported error 0x${status.toString(16).padStart(2, "0")}; check it, and try again`,
  );
}
