// A simulated R307 behind a stand-in for Web Serial. This function runs in the page.

export function installSerialModule() {
  const be16 = (value) => [(value >> 8) & 0xff, value & 0xff];
  const sum = (bytes) => be16(bytes.reduce((total, byte) => total + byte, 0));
  const packet = (kind, payload) => {
    const body = [kind, ...be16(payload.length + 2), ...payload];
    return [0xef, 1, 0xff, 0xff, 0xff, 0xff, ...body, ...sum(body)];
  };

  /** The middle of a sample, as a module of this size would hold it. */
  window.packedImage = async (name, width, height) => {
    const bitmap = await createImageBitmap(await (await fetch(name)).blob());
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(bitmap, (width - bitmap.width) / 2, (height - bitmap.height) / 2);
    const { data } = context.getImageData(0, 0, width, height);
    return Array.from(
      { length: (width * height) / 2 },
      (_, at) => (data[8 * at] & 0xf0) | (data[8 * at + 4] >> 4),
    );
  };

  window.SerialModule = class {
    /** The image of the finger that lies on it, if one does. */
    finger;
    password = "0,0,0,0";
    packetSize = 128;
    /** May change the packets of each answer, which it is given with their command. */
    meddle = (packets) => packets;
    commands = [];
    readable = null;
    writable = null;
    isOpen = false;
    #held;
    #controller;
    #sending = Promise.resolve();

    async open({ baudRate }) {
      if (this.isOpen) throw new DOMException("The port is already open.", "InvalidStateError");
      Object.assign(this, { isOpen: true, baudRate });
      this.#newStream();
      this.writable = new WritableStream({ write: (bytes) => this.#hear([...bytes]) });
    }

    async close() {
      if (this.readable?.locked || this.writable?.locked)
        throw new TypeError("Cannot cancel a locked stream");
      Object.assign(this, { isOpen: false, readable: null, writable: null });
    }

    /** As in the standard, the stream fails and another takes its place. */
    overrun() {
      this.#controller.error(new DOMException("Buffer overrun", "BufferOverrunError"));
      this.#newStream();
    }

    unplug() {
      this.readable = this.writable = null;
      this.#controller?.error(new DOMException("The device has been lost.", "NetworkError"));
      this.#controller = undefined;
    }

    #newStream() {
      this.readable = new ReadableStream({
        start: (controller) => void (this.#controller = controller),
        cancel: () => (this.#controller = undefined),
      });
    }

    #hear(bytes) {
      const payload = bytes.slice(9, -2);
      if (this.baudRate !== 57600 || String(bytes) !== String(packet(1, payload))) return;
      this.commands.push(payload[0]);
      const steps = this.meddle(this.#answer(payload), payload[0]);
      this.#sending = this.#sending.then(() => this.#send(steps));
    }

    #answer([command, ...rest]) {
      if (command === 0x13) return [[0x55], packet(7, [String(rest) === this.password ? 0 : 0x13])];
      if (command === 0x01) this.#held = this.finger;
      if (command === 0x01) return [packet(7, [this.#held ? 0 : 2])];
      if (command !== 0x0a || !this.#held) return [packet(7, [0x0f])];
      const packets = [packet(7, [0])];
      for (let at = 0; at < this.#held.length; at += this.packetSize) {
        const end = at + this.packetSize;
        packets.push(packet(end < this.#held.length ? 2 : 8, this.#held.slice(at, end)));
      }
      return packets;
    }

    /** A step is bytes, which arrive in pieces, or a function to call at that point. */
    async #send(steps) {
      for (const [index, step] of steps.entries()) {
        if (index % 64 === 0) await new Promise((resume) => setTimeout(resume));
        if (typeof step === "function") await step();
        else
          for (let at = 0; at < step.length; at += 50)
            this.#controller?.enqueue(Uint8Array.from(step.slice(at, at + 50)));
      }
    }
  };
}
