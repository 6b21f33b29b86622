// The real server, behind a relay that stands for the network and for a server that cannot be trusted.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);

export const framed = (frames) => Buffer.concat(frames.flatMap((frame) => [u32(frame.length), frame]));

export function framesIn(bytes) {
  const frames = [];
  for (let at = 0; at < bytes.length; at += 4 + frames.at(-1).length)
    frames.push(bytes.subarray(at + 4, at + 4 + bytes.readUInt32LE(at)));
  return frames;
}

export function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}

/**
 * `relay.meddle(request, forward)` may be replaced. It gives the reply, which is cut after `cutAt` bytes of its body if
 * it has that, or nothing to drop the connection. `relay.traffic` has each exchange, with its bytes on the wire.
 */
export async function startRelay(target) {
  const honest = (_request, forward) => forward();
  const relay = { meddle: honest, traffic: [], behave: () => void (relay.meddle = honest) };
  const server = createServer(async (incoming, outgoing) => {
    const { method, url: path, socket } = incoming;
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const passed = Object.entries(incoming.headers).filter(([name]) =>
      /^(auth|origin|access|content-type)/.test(name),
    );
    const forward = async () => {
      const response = await fetch(new URL(path, target), {
        method,
        headers: passed,
        body: body.length ? body : null,
      });
      const headers = Object.fromEntries(response.headers);
      return { status: response.status, headers, body: Buffer.from(await response.arrayBuffer()) };
    };
    const reply = await (method === "OPTIONS" ? honest : relay.meddle)({ method, path, body }, forward);
    if (!reply) return void socket.destroy();
    relay.traffic.push({
      method,
      path,
      sent: body,
      got: reply.body,
      bytes: () => socket.bytesRead + socket.bytesWritten,
    });
    // A browser would repeat a request that is cut on a connection that it has used before.
    outgoing.writeHead(reply.status, {
      ...reply.headers,
      connection: "close",
      "content-length": reply.body.length,
    });
    if (reply.cutAt === undefined) outgoing.end(reply.body);
    else outgoing.write(reply.body.subarray(0, reply.cutAt), () => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}
