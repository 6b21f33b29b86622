// The packets of the R307 family. Each is EF 01, an address of four bytes, a kind, a length of two, the
// payload, and the 16-bit sum of the kind, length and payload. Integers are big-endian.

import type { Line } from "./line.js";

export const KIND = { command: 1, data: 2, reply: 7, lastData: 8 } as const;

const MARK = [0xef, 0x01];
const HEADER_LENGTH = 9;
const SUM_LENGTH = 2;
const LONGEST_PAYLOAD = 256;
/** A module greets with a byte when its power comes on, and a cable may add a few. */
const MOST_NOISE_BYTES = 16;

export interface Packet {
  kind: number;
  payload: Uint8Array;
}

/** Why no packet could be read. */
export type Fault = "silent" | "garbled";

export function bigEndian(value: number, length: number): number[] {
  return Array.from({ length }, (_, index) => (value >>> (8 * (length - 1 - index))) & 0xff);
}

export function commandPacket(address: number, payload: number[]): Uint8Array {
  const summed = [KIND.command, ...bigEndian(payload.length + SUM_LENGTH, 2), ...payload];
  return Uint8Array.from([
    ...MARK,
    ...bigEndian(address, 4),
    ...summed,
    ...bigEndian(sum(summed), SUM_LENGTH),
  ]);
}

/** Within an image `skipNoise` must be false, for what it skipped could be a whole packet's remains. */
export async function readPacket(
  line: Line,
  patienceMs: number,
  skipNoise: boolean,
): Promise<Packet | Fault> {
  let first = await line.read(1, patienceMs);
  if (!first) return "silent";
  for (let skipped = 0; skipNoise && first && first[0] !== MARK[0] && skipped < MOST_NOISE_BYTES; skipped++)
    first = await line.read(1, patienceMs);
  const rest = first?.[0] === MARK[0] && (await line.read(HEADER_LENGTH - 1, patienceMs));
  if (!rest || rest[0] !== MARK[1]) return "garbled";
  const [kind = 0, high = 0, low = 0] = rest.subarray(-3);
  const length = (high << 8) + low - SUM_LENGTH;
  const body = length >= 0 && length <= LONGEST_PAYLOAD && (await line.read(length + SUM_LENGTH, patienceMs));
  if (!body) return "garbled";
  const payload = body.subarray(0, length);
  const isWhole = new DataView(body.buffer).getUint16(length) === sum([kind, high, low, ...payload]);
  return isWhole ? { kind, payload } : "garbled";
}

function sum(bytes: number[]): number {
  return bytes.reduce((total, byte) => total + byte, 0) & 0xffff;
}
