// Keeps one release of the page, whole, so that it works with no network. It answers for the page's own files only.

/** @type {{ version: string, files: string[] }} Filled in by scripts/pack-page. */
const RELEASE = { version: "", files: [] };
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const SCOPE = worker.registration.scope;
const PREFIX = `trocar ${SCOPE} `;
const CACHE = PREFIX + RELEASE.version;
const FILES = new Set(RELEASE.files.map((file) => new URL(file, SCOPE).href));

worker.addEventListener("install", (event) => {
  // Otherwise each call to a model would come through here with its images, only to be passed on.
  if ("addRoutes" in event && event.addRoutes instanceof Function) {
    event.addRoutes({ condition: { requestMethod: "POST" }, source: "network" }).catch(() => undefined);
  }
  const requests = [...FILES].map((url) => new Request(url, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
});

worker.addEventListener("activate", (event) => {
  const isOlder = (/** @type {string} */ name) => name.startsWith(PREFIX) && name !== CACHE;
  const dropOlder = caches.keys().then((names) => Promise.all(names.filter(isOlder).map((name) => caches.delete(name))));
  event.waitUntil(dropOlder.then(() => worker.clients.claim()));
});

// A page that is starting asks a waiting release to take over. Another open tab may hold a run or a talk.
worker.addEventListener("message", (event) => {
  const answer = async () => {
    const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
    const isAlone = windows.filter(({ url }) => url.startsWith(SCOPE)).length <= 1;
    event.ports[0].postMessage(isAlone);
    if (isAlone) await worker.skipWaiting();
  };
  event.waitUntil(answer());
});

worker.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  const file = address === `${SCOPE}index.html` ? SCOPE : address;
  if (event.request.method === "GET" && FILES.has(file)) {
    event.respondWith(caches.match(file, { cacheName: CACHE, ignoreVary: true }).then((kept) => kept ?? fetch(event.request)));
  }
});
