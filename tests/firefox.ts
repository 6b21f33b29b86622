// A real Firefox. Playwright drives only its own patched build, so this one goes through Puppeteer.

import puppeteer, { type Browser } from "puppeteer-core";
import { executable } from "./chromium.ts";

export function launchFirefox(): Promise<Browser> {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: executable("FIREFOX", "firefox-esr", "firefox"),
  });
}
