// Keeps the explorer for offline use and later visits. The build puts this file at the site's root,
// behind a definition of BUILD: its id, and the addresses of everything the explorer runs on.
//
// An address with a content hash never changes its meaning, so it is served from the cache.
// Anything else, pages above all, comes from the network while there is one. A page names its
// parser by hash, so a rebuilt site never meets an earlier build's.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = scope.registration.scope;
// Several sites can share an origin, and with it the names of caches.
const CACHE_PREFIX = `wirebook ${ROOT} `;
const CACHE = CACHE_PREFIX + BUILD.id;
const HASHED = /^assets\/.*-[0-9a-f]{8,}[-./]/;
const OWN_FILE = /(?:assets|samples)\/[^"'\s<>&\\]+/g;
const NEIGHBOURING_MODULE = /(?<=")\.\/[\w-]+\.js(?=")/g;

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(activate()));

// The page that registered us was loaded before we could see it, so it sends its address.
scope.addEventListener("message", (event) => {
  if (isOurs(event.data)) event.waitUntil(keepWithReferences(keyOf(event.data)));
});

scope.addEventListener("fetch", (event) => {
  const { request } = event;
  // A file that is read by ranges is data, which may be of any size, and not part of the explorer.
  if (request.method !== "GET" || request.headers.has("Range") || !isOurs(request.url)) return;
  event.respondWith(isHashed(request.url) ? cacheFirst(event) : networkFirst(event));
});

/** Fails if any of the explorer is missing, so that the browser tries again on a later visit. */
async function install() {
  await Promise.all(BUILD.assets.map((address) => keep(ROOT + address)));
  await keepWithReferences(`${ROOT}explorer/`);
  await scope.skipWaiting();
}

/** The previous build's cache stays, since a tab that is still open may yet need its assets. */
async function activate() {
  const others = (await caches.keys()).filter((n) => n.startsWith(CACHE_PREFIX) && n !== CACHE);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/**
 * Keep a page with the assets and samples that it names, and the modules that those import.
 * @param {string} url
 * @param {Set<string>} seen
 */
async function keepWithReferences(url, seen = new Set(BUILD.assets.map((a) => ROOT + a))) {
  if (seen.has(url)) return;
  seen.add(url);
  const response = await keep(url);
  if (!isPage(response) && !url.endsWith(".js")) return;
  const [pattern, base] = isPage(response) ? [OWN_FILE, ROOT] : [NEIGHBOURING_MODULE, url];
  const references = ((await response.text()).match(pattern) ?? []).map((to) => new URL(to, base));
  await Promise.allSettled(references.map(({ href }) => keepWithReferences(href, seen)));
}

/**
 * Put a file in this build's cache, without downloading one that is known not to have changed.
 * @param {string} url
 */
async function keep(url) {
  const hashed = isHashed(url);
  const held = hashed && (await caches.match(url, { cacheName: CACHE }));
  if (held) return held;
  const earlier = hashed && (await caches.match(url));
  const response = earlier || (await fetch(url, { cache: hashed ? "force-cache" : "no-cache" }));
  if (!isSound(url, response)) throw new Error(`Could not keep ${url}`);
  await store(url, response.clone());
  return response;
}

/** @param {FetchEvent} event */
async function cacheFirst(event) {
  const held = await caches.match(keyOf(event.request.url));
  return held ?? remember(event, await fetch(event.request));
}

/** @param {FetchEvent} event */
async function networkFirst(event) {
  try {
    return remember(event, await fetch(event.request, { cache: "no-cache" }));
  } catch {
    return (await caches.match(keyOf(event.request.url), { cacheName: CACHE })) ?? Response.error();
  }
}

/**
 * @param {FetchEvent} event
 * @param {Response} response
 */
function remember(event, response) {
  const { url } = event.request;
  if (isSound(url, response)) event.waitUntil(store(url, response.clone()));
  return response;
}

/**
 * @param {string} url
 * @param {Response} response
 */
async function store(url, response) {
  await (await caches.open(CACHE)).put(keyOf(url), response);
}

/**
 * No asset is a web page: that is a host's answer for a missing file. What varies with everything,
 * as all from `wirebook open` does, no cache will take.
 * @param {string} url
 * @param {Response} response
 */
function isSound(url, response) {
  if (response.headers.get("Vary")?.includes("*")) return false;
  return response.status === 200 && !response.redirected && !(isPage(response) && isHashed(url));
}

/** @param {Response} response */
function isPage(response) {
  return response.headers.get("Content-Type")?.startsWith("text/html");
}

/** @param {string} url */
function keyOf(url) {
  return url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
}

/**
 * Under `__wirebook/`, the development server says when to reload.
 * @param {string} url
 */
function isOurs(url) {
  return url.startsWith(ROOT) && !url.startsWith(`${ROOT}__wirebook/`);
}

/** @param {string} url */
function isHashed(url) {
  return HASHED.test(url.slice(ROOT.length));
}
