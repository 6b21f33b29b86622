import { ComparePage } from "./compare/page.js";
import { part } from "./dom.js";
import { ready } from "./engine.js";
import { EnrolPage } from "./enrol/page.js";
import { HowPage } from "./how/page.js";
import { navigate, type Page } from "./navigation.js";
import { SearchPage } from "./search/page.js";

const pages: Record<string, Page> = {
  compare: new ComparePage(),
  enrol: new EnrolPage(() => Object.values(pages).forEach((page) => page.forget())),
  search: new SearchPage(),
  how: new HowPage(),
};
navigate(pages);

/** It waits for the engine, so that the two downloads do not compete. */
async function keepForOffline(): Promise<void> {
  await ready;
  await navigator.serviceWorker.register("offline.js");
  await navigator.serviceWorker.ready;
  part(document, "#offline").textContent = "Ready to work offline.";
}

// Private windows and plain HTTP may have no service workers. The site then works online only.
keepForOffline().catch(() => undefined);
