// Serial sensors, against a simulated module.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { openWithEngine } from "./sdk-page.ts";
import { installSerialModule } from "./serial-module.ts";
import { example } from "./support.ts";

let page;
before(async () => {
  page = await openWithEngine();
  await page.evaluate(installSerialModule);
  await page.evaluate(
    `import("./sdk/capture.js").then((entry) => void (window.openSensor = entry.openSensor))`,
  );
  await page.evaluate(async () => {
    window.finger = await packedImage("1_2.png", 256, 288);
    window.isWhole = ({ pixels }) => String(pixels) === String(finger);
    window.opened = async (settings) => {
      const port = Object.assign(new SerialModule(), { finger }, settings);
      return { port, sensor: await openSensor({ port, timeoutMs: 100 }) };
    };
    /** Changes the packets of the first `times` images. */
    window.inImages = (times, change) => (packets, command) =>
      command === 0x0a && times-- > 0 ? change(packets) : packets;
  });
});

test("each model's image arrives whole, in packets of any size, and verifies its finger", async () => {
  const results = await page.evaluate(async () => {
    const vault = await engine.openVault("staff");
    await Promise.all([vault.enroll("ann", [one]), vault.enroll("bob", [impostor])]);
    const results = [];
    for (const [width, height, packetSize] of [
      [256, 288, 32],
      [256, 288, 256],
      [192, 192, 128],
    ]) {
      const port = Object.assign(new SerialModule(), { packetSize });
      const sensor = await openSensor({ port, dpi: 508 });
      const sent = await packedImage("1_2.png", width, height);
      // The finger comes after three scans, and is lifted as soon as it may be.
      port.meddle = (packets) => (port.commands.length === 4 && (port.finger = sent), packets);
      const image = await sensor.capture({ onTouch: () => (port.finger = undefined) });
      await sensor.close();
      const seen = [image.width, image.height, image.dpi, String(image.pixels) === String(sent)];
      results.push([
        ...seen,
        matches(await vault.identify(image)).join(),
        String(port.commands),
        port.isOpen,
      ]);
    }
    return results;
  });
  const rest = [508, true, "ann", "19,1,1,1,1,10", false];
  assert.deepEqual(results, [
    [256, 288, ...rest],
    [256, 288, ...rest],
    [192, 192, ...rest],
  ]);
});

test("a damaged transfer is made again, and one that stays damaged gives no image", async () => {
  const results = await page.evaluate(async () => {
    let port;
    const harms = {
      "a flipped bit": (packets) => packets.with(9, packets[9].with(20, packets[9][20] ^ 1)),
      "a lost byte": (packets) => packets.with(9, packets[9].slice(1)),
      "a huge length": (packets) => packets.with(9, packets[9].with(7, 0xff)),
      "an overrun": (packets) => packets.toSpliced(64, 1, packets[64].slice(0, 30), () => port.overrun()),
      "an early end": (packets) => packets.slice(0, 100),
      "no end": (packets) => [...packets.slice(0, -1), ...packets.slice(1, -1)],
    };
    const results = {};
    for (const [name, harm] of Object.entries(harms)) {
      let sensor;
      ({ port, sensor } = await opened({ meddle: inImages(4, harm) }));
      results[name] = [await code(sensor.capture()), isWhole(await sensor.capture())];
      await sensor.close();
    }
    const { sensor } = await opened({ meddle: inImages(1, (packets) => packets.toSpliced(9, 1)) });
    results["a lost packet"] = [await code(sensor.capture()), isWhole(await sensor.capture())];
    return results;
  });
  for (const [name, result] of Object.entries(results))
    assert.deepEqual(result, ["reader-failed", true], name);
});

test("a sensor that cannot be opened says why, and its port is let go", async () => {
  const { failures, left } = await page.evaluate(async () => {
    const port = Object.assign(new SerialModule(), { password: "0,0,1,2" });
    const attempt = (options) => failure(openSensor({ port, timeoutMs: 100, ...options }));
    const failures = [
      await attempt({ baudRate: 9600 }),
      await attempt({}),
      await attempt({ password: "258" }),
    ];
    const sensor = await openSensor({ port, password: 258 });
    failures.push(await attempt({}));
    await sensor.close();
    port.meddle = () => [[...new TextEncoder().encode("$GPGGA,123519,4807.038,N,01131.000,E")]];
    failures.push(await attempt({}));
    navigator.serial.requestPort = () => Promise.reject(new DOMException("", "NotFoundError"));
    failures.push(await attempt({ port: undefined }));
    Object.defineProperty(navigator, "serial", { value: undefined, configurable: true });
    failures.push(await attempt({ port: undefined }));
    delete navigator.serial;
    return { failures, left: port.isOpen };
  });
  const expected = [
    /^reader-failed: .*does not answer.*baud rate/,
    /^reader-failed: .*refused the password/,
    /^invalid-argument: .*password/,
    /^reader-unavailable: .*whatever else uses it/,
    /^reader-failed: .*damaged/,
    /^reader-unavailable: no serial port was chosen/,
    /^reader-unavailable: there is no Web Serial/,
  ];
  expected.forEach((pattern, index) => assert.match(failures[index], pattern));
  assert.equal(left, false);
});

test("unplugging or closing ends every call, whether it waits for a finger or for an image", async () => {
  const results = await page.evaluate(async () => {
    const results = [];
    for (const command of [0x01, 0x0a]) {
      for (const how of ["unplug", "close"]) {
        const { port, sensor } = await opened({});
        const end = () => void (how === "unplug" ? port.unplug() : sensor.close());
        port.meddle = (packets, heard) =>
          heard === command ? [...packets.slice(0, packets.length >> 1), end] : packets;
        const codes = await Promise.all([code(sensor.capture()), code(sensor.capture())]);
        await sensor.closed;
        results.push([...new Set([...codes, await code(sensor.capture())]), port.isOpen].join());
      }
    }
    return results;
  });
  assert.deepEqual(results, Array(2).fill(["reader-unavailable,false", "closed,false"]).flat());
});

test("after an abort, the next capture is of the next finger, and not the rest of the last", async () => {
  const results = await page.evaluate(async () => {
    const { port, sensor } = await opened({ finger: undefined });
    const waiting = await code(sensor.capture({ signal: AbortSignal.timeout(100) }));
    const controller = new AbortController();
    const swap = () => {
      controller.abort();
      port.finger = finger;
    };
    port.finger = await packedImage("3_1.png", 256, 288);
    port.meddle = inImages(1, (packets) => packets.toSpliced(70, 0, swap));
    return [
      waiting,
      await code(sensor.capture({ signal: controller.signal })),
      isWhole(await sensor.capture()),
    ];
  });
  assert.deepEqual(results, ["aborted", "aborted", true]);
});

test("the manual's example goes from a click to a template", async () => {
  await page.evaluate(() => {
    document.body.innerHTML = "<button>Capture</button><output></output>";
    navigator.serial.requestPort = async () => Object.assign(new SerialModule(), { finger });
  });
  const content = example("docs/capture.md", "js", "## Serial sensors")
    .replace('"ridgeprint"', '"./sdk/index.js"')
    .replace('"ridgeprint/capture"', '"./sdk/capture.js"');
  await page.addScriptTag({ type: "module", content });
  await page.waitForFunction(() => document.querySelector("button").onclick);
  await page.getByRole("button").click();
  await page.getByText(/^Quality [1-9]\d+$/).waitFor();
});
