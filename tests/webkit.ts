// A real WebKit, the engine of Safari, through WebKitGTK's WebDriver. It has the few calls that the tests use
// of Playwright and Puppeteer, neither of which can drive it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { executable } from "./chromium.ts";

const KEYS = { Enter: "\uE007", Tab: "\uE004", Escape: "\uE00C", ArrowDown: "\uE015" };

export async function launchWebKit() {
  const path = executable("WEBKIT_DRIVER", "WebKitWebDriver");
  // It has no headless mode. The display picks a free number, and writes it when it is ready.
  const display = spawn(executable("XVFB", "Xvfb"), ["-displayfd", "1"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await once(display.stdout, "data");
  const port = await freePort();
  // With no GPU, drawing through OpenGL is the slower way.
  const env = {
    ...process.env,
    DISPLAY: `:${String(number).trim()}`,
    GDK_BACKEND: "x11",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    WEBKIT_SKIA_ENABLE_CPU_RENDERING: "1",
  };
  const driver = spawn(path, [`--port=${port}`], { env, stdio: "ignore" });
  const stop = () => [driver, display].forEach((child) => child.kill());
  process.on("exit", stop);

  async function call(method, route, body) {
    const request = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(60_000) };
    const response = await fetch(`http://127.0.0.1:${port}${route}`, request);
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit, ${route}: ${value.error} ${value.message}`);
    return value;
  }
  while (!(await call("GET", "/status").catch(() => false))) {
    if (driver.exitCode !== null) throw new Error(`${path} ended with status ${driver.exitCode}`);
    await setTimeout(50);
  }

  // The driver has one session at a time, and each starts with empty storage.
  const newContext = async () => {
    const { sessionId } = await call("POST", "/session", { capabilities: {} });
    return profile((method, route, body) => call(method, `/session/${sessionId}${route}`, body));
  };
  return { newContext, newPage: () => newContext().then(onlyPage), close: stop };
}

async function onlyPage(context) {
  return { ...(await context.newPage()), close: context.close };
}

async function profile(call) {
  const unused = [await call("GET", "/window")];
  let [inFront] = unused;
  return {
    async newPage() {
      // The driver hangs on a tab that is behind another.
      const handle = unused.pop() ?? (await call("POST", "/window/new", { type: "window" })).handle;
      return page(async (route, body) => {
        if (inFront !== handle) await call("POST", "/window", { handle: (inFront = handle) });
        return call("POST", route, body);
      });
    },
    close: () => call("DELETE", ""),
  };
}

function page(post) {
  const act = (type, actions) => post("/actions", { actions: [{ id: type, type, actions }] });
  const strike = (keys) =>
    act(
      "key",
      keys.flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))),
    );
  const evaluate = (expression) => post("/execute/sync", { script: `return ${expression}`, args: [] });
  return {
    goto: (url) => post("/url", { url }),
    reload: () => post("/refresh", {}),
    bringToFront: () => evaluate("null"),
    evaluate,
    keyboard: { type: (text) => strike([...text]), press: (key) => strike([KEYS[key]]) },
    mouse: {
      click(x, y, { count }) {
        const click = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
        return act("pointer", [
          { type: "pointerMove", x, y, duration: 0 },
          ...Array(count).fill(click).flat(),
        ]);
      },
    },
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
