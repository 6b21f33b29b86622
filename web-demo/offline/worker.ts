// The service worker. It keeps one whole build. The page itself comes from the host whenever the host
// answers, so an online visitor never sees a stale site. Every other address names its build, so one
// build's script is never paired with another's module.

declare const self: ServiceWorkerGlobalScope;
/** The site's files, and a hash of their contents, which makes each build's worker a new one. */
declare const FILES: string[];
declare const BUILD: string;

const { scope } = self.registration;
/** Other sites may share this origin, and with it the list of caches. */
const PREFIX = `ridgeprint-demo ${scope} `;
const CACHE = PREFIX + BUILD;
const PAGE = "index.html";
const PATIENCE_MS = 3000;

self.oninstall = (event) => event.waitUntil(keepThisBuild());
self.onactivate = (event) => event.waitUntil(dropOtherBuilds());

self.onfetch = (event) => {
  const { request } = event;
  const { origin, pathname, searchParams } = new URL(request.url);
  const name = (origin + pathname).replace(scope, "") || PAGE;
  if (request.method !== "GET" || !FILES.includes(name)) return;
  if (name === PAGE) event.respondWith(freshOrKept(request));
  else if (searchParams.get("build") === BUILD)
    event.respondWith(kept(name).then((response) => response ?? fetch(request)));
};

async function keepThisBuild(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((name) => new Request(addressOf(name), { cache: "no-cache" })));
  await self.skipWaiting();
}

async function dropOtherBuilds(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function freshOrKept(request: Request): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const late = new Promise<false>((resolve) => setTimeout(resolve, PATIENCE_MS, false));
  const isGood = await Promise.race([fresh.then(arrivesWhole).catch(() => false), late]);
  return isGood ? fresh : ((await kept(PAGE)) ?? fresh);
}

/** A host may hang after its headers too. */
async function arrivesWhole(response: Response): Promise<boolean> {
  if (response.status >= 500 || response.status === 429) return false;
  await response.clone().arrayBuffer();
  return true;
}

async function kept(name: string): Promise<Response | undefined> {
  const response = await caches.match(addressOf(name), { cacheName: CACHE, ignoreVary: true });
  // Some hosts redirect index.html to its folder, and a navigation refuses a redirected response.
  return response?.redirected ? new Response(response.body, response) : response;
}

function addressOf(name: string): string {
  return `${name}?build=${BUILD}`;
}

export {};
