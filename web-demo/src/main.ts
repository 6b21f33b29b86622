import { ComparePage } from "./compare/page.js";
import { ignoreSecondClicks } from "./confirmation.js";
import { part } from "./dom.js";
import { ready } from "./engine.js";
import { EnrolPage } from "./enrol/page.js";
import { HandPage } from "./hand/page.js";
import { HowPage } from "./how/page.js";
import { navigate, type Page } from "./navigation.js";
import { SearchPage } from "./search/page.js";

const pages: Record<string, Page> = {
  hand: new HandPage(),
  compare: new ComparePage(),
  enrol: new EnrolPage(() => Object.values(pages).forEach((page) => page.forget())),
  search: new SearchPage(),
  how: new HowPage(),
};
navigate(pages);
ignoreSecondClicks();

/** It waits for the engine, so that the two downloads do not compete. */
async function keepForOffline(): Promise<void> {
  await ready;
  // Registering may wait on a host that hangs, while an earlier visit's worker is ready at once.
  navigator.serviceWorker.register("offline.js").catch(() => undefined);
  await navigator.serviceWorker.ready;
  part(document, "#offline").textContent = "Ready to work offline.";
}

// Private windows and plain HTTP may have no service workers. The site then works online only.
keepForOffline().catch(() => undefined);
