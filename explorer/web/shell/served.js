/** Finds files that a server has: the site's own, or those that `wirebook open` was given. */

import { noAnswer, refusal, versionOf } from "../runtime/http.js";
import { sizeText } from "../wording.js";

/** @import { Progress } from "../context.js" */
/** @import { Settings } from "../main.js" */
/** @import { Found, NamedFile } from "../runtime/protocol.js" */
/** @import { Origin } from "./address.js" */

/** @typedef {{ signal: AbortSignal, onProgress: (progress: Progress) => void }} Waiting */

/**
 * @typedef {object} Served
 * @property {string} title What to call the path.
 * @property {string} url That of this listing, under which its files are.
 * @property {Found} found
 * @property {string} [main] The file that was named, if the others are its companions.
 */

/** @typedef {[name: string, size: number][]} Sizes */

export const POLL_MS = 1000;

/**
 * @param {Origin} origin
 * @param {Settings} settings
 * @param {Waiting} waiting
 * @returns {Promise<{ files: NamedFile[], served?: Served }>}
 */
export async function fromServer({ url = "", open }, settings, waiting) {
  if (open !== undefined) return fromCommand(open, settings.root, waiting);
  const address = new URL(url, settings.root);
  if (!address.href.startsWith(`${location.origin}/`))
    throw new Error(`The explorer opens only files of this site, which ${url} is not.`);
  const name = decodeURIComponent(address.pathname).replace(/.*\/(?=.)/, "");
  if (!name.endsWith("/")) return { files: [await published(name, address.href, waiting)] };
  /** @type {string[]} */
  const paths = await (await answer(settings.files, { signal: waiting.signal }, url)).json();
  const folder = decodeURIComponent(address.href.slice(settings.root.length));
  const files = paths
    .filter((path) => path.startsWith(folder))
    .map((path) =>
      published(name + path.slice(folder.length), settings.root + quoted(path), waiting),
    );
  return { files: await Promise.all(files) };
}

/**
 * @param {Served} served
 * @param {Sizes} sizes
 * @returns {NamedFile[]}
 */
export function liveFiles({ url }, sizes) {
  // A name is one step of the address, so that the browser tidies none of it away.
  const address = (/** @type {string} */ name) => `${url}file/${encodeURIComponent(name)}`;
  return sizes.map(([name, size]) => ({ name, blob: { url: address(name), size, isLive: true } }));
}

/**
 * Rejects unless the server gives what is asked for, or says that it has not changed.
 * @param {string} url
 * @param {RequestInit} options
 * @param {string} [name] Of a static host's file. Without one, the server is `wirebook open`.
 */
export async function answer(url, options, name) {
  const failure = (/** @type {string} */ why) =>
    new Error(name ? `Could not load ${name}. ${why}` : why);
  const response = await fetch(url, { cache: "no-store", mode: "same-origin", ...options }).catch(
    () => Promise.reject(options.signal?.reason ?? failure(noAnswer(!name))),
  );
  if (response.ok || response.status === 304) return response;
  const isExplained = !name && response.headers.get("Content-Type") === "application/json";
  throw failure(isExplained ? (await response.json()).message : refusal(response.status, !name));
}

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * An empty folder or log is watched until there is something in it.
 * @param {string} which
 * @param {string} root
 * @param {Waiting} waiting
 */
async function fromCommand(which, root, { signal, onProgress }) {
  const base = `${root}paths/${encodeURIComponent(which)}/`;
  for (;;) {
    const { id, folder, sizes, ...rest } = await (await answer(base, { signal })).json();
    /** @type {Served} */
    const served = { ...rest, url: `${base}${id}/` };
    const files = liveFiles(served, sizes).map(({ name, blob }) => ({ name: folder + name, blob }));
    if (files.length) return { files, served };
    onProgress({ label: `Waiting for data in ${served.title}`, done: 0, total: null });
    await pause(POLL_MS);
  }
}

/**
 * One of the site's files: to be read by ranges if its host gives them as they are stored, or whole.
 * @param {string} name
 * @param {string} url
 * @param {Waiting} waiting
 * @returns {Promise<NamedFile>}
 */
async function published(name, url, { signal, onProgress }) {
  // A host refuses any range of an empty file. Asking for all of it tells that from a failure.
  const first = await answer(url, { signal, headers: { Range: "bytes=0-0" } }, name).catch(
    () => null,
  );
  const header = (/** @type {string} */ key) => first?.headers.get(key) ?? null;
  const size = Number(header("Content-Range")?.split("/")[1]);
  const isPlain = (header("Content-Encoding") ?? "identity") === "identity";
  if (first?.status === 206 && isPlain && size)
    return { name, blob: { url, size, isLive: false, version: versionOf(header) } };

  const response = first?.status === 200 ? first : await answer(url, { signal }, name);
  const isPage = response.headers.get("Content-Type")?.startsWith("text/html");
  if (isPage && !/\.html?$/i.test(name))
    throw new Error(`Could not load ${name}. A web page came in its place.`);
  const total = isPlain ? Number(response.headers.get("Content-Length")) || null : null;
  let done = 0;
  const counter = new TransformStream({
    transform(piece, onward) {
      done += piece.length;
      if (!signal.aborted)
        onProgress({ label: `Downloading ${name}: ${sizeText(done)}`, done, total });
      onward.enqueue(piece);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob().catch(() => {
    throw signal.reason ?? new Error(`Could not load all of ${name}. ${noAnswer(false)}`);
  });
  return { name, blob };
}

/** @param {string} path */
function quoted(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}
