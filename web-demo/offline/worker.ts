// The service worker. It keeps one whole build, and serves it only when the network fails, so an
// online visitor never sees a stale site.

declare const self: ServiceWorkerGlobalScope;
/** The site's files, and a hash of their contents, which makes each build's worker a new one. */
declare const FILES: string[];
declare const BUILD: string;

const { scope } = self.registration;
/** Other sites may share this origin, and with it the list of caches. */
const PREFIX = `ridgeprint-demo ${scope} `;
const CACHE = PREFIX + BUILD;

self.oninstall = (event) => event.waitUntil(keepThisBuild());
self.onactivate = (event) => event.waitUntil(dropOtherBuilds());

self.onfetch = (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const name = (origin + pathname).replace(scope, "") || "index.html";
  if (event.request.method !== "GET" || !FILES.includes(name)) return;
  // Revalidating keeps the HTTP cache from pairing one build's script with another's module.
  event.respondWith(fetch(event.request, { cache: "no-cache" }).catch(() => kept(name)));
};

async function keepThisBuild(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((name) => new Request(name, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function dropOtherBuilds(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function kept(name: string): Promise<Response> {
  const response = await caches.match(name, { cacheName: CACHE, ignoreVary: true });
  // Some hosts redirect index.html to its folder, and a navigation refuses a redirected response.
  return response ? new Response(response.body, response) : Response.error();
}

export {};
