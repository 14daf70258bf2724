// The parser, as the rest of the explorer sees it.

import { Connection, RemoteError } from "./connection.js";
import { sparingly, WITHHELD } from "./withheld.js";

/** @import { DocumentView } from "../payloads/document.js" */
/** @import { SchemaFiles, SchemaView } from "../payloads/schema.js" */
/** @import { RequestOptions } from "./connection.js" */
/** @import { NamedFile, OfferedFile, Stats, Way } from "./protocol.js" */

export { RemoteError };

/**
 * @typedef {object} Listeners
 * @property {(name: string) => void} [onStage] a step of starting up has begun
 * @property {RequestOptions["onProgress"]} [onDownload] more bytes of the runtime have arrived
 * @property {(error: RemoteError) => void} [onCrash] the worker died after it had started
 */

/**
 * Python in a worker. Requests may be made at once: they wait for `ready`. They are rejected with
 * a `RemoteError`, or with an `AbortError` when cancelled or overtaken by `restart`.
 */
export class Runtime {
  /**
   * Rejected, with a `RemoteError`, when an asset fails to load. `restart` replaces it.
   * @type {Promise<void>}
   */
  ready;
  #manifestUrl;
  #listeners;
  #connection;
  /** @type {Promise<void> | undefined} */
  #offline;
  /** @type {Map<number, NamedFile["blob"][]>} The files of each document that the worker lacks some of. */
  #withheld = new Map();
  #lastKey = 0;

  /**
   * @param {string | URL} manifestUrl
   * @param {Listeners} [listeners]
   */
  constructor(manifestUrl, listeners = {}) {
    this.#manifestUrl = new URL(manifestUrl, location.href).href;
    this.#listeners = listeners;
    [this.#connection, this.ready] = this.#start();
  }

  /**
   * Once nothing more urgent is left: load NumPy ahead of need, which takes the worker about half
   * a second, let it rehearse, and then keep the explorer for offline use.
   * @param {{ offline?: boolean }} [options] False leaves out the last of those.
   * @returns {Promise<void>}
   */
  async preload({ offline = true } = {}) {
    await this.#connection.ask({ kind: "preload" });
    if (offline) this.#offline ??= keepForOffline(this.#manifestUrl);
  }

  /**
   * @param {NamedFile[]} files
   * @param {import("./protocol.js").OpenOptions} [how]
   * @param {RequestOptions} [options]
   * @returns {Promise<DocumentView>}
   */
  open(files, how = {}, options = {}) {
    const cloneable = files.map(({ name, blob }) => ({ name, blob }));
    return this.#connection.ask({ kind: "open", files: cloneable, options: how }, options);
  }

  /**
   * The same, but the worker gets only the files that a first view needs, until `supply`.
   * @type {Runtime["open"]}
   */
  openSparingly(files, how = {}, options = {}) {
    const key = ++this.#lastKey;
    this.#withheld.set(
      key,
      files.map(({ blob }) => blob),
    );
    return this.#connection
      .ask({ kind: "open", files: sparingly(files), options: how, key }, options)
      .catch(ifWithheld(() => this.open(files, how, options)));
  }

  /** Give the worker every file that has been withheld. Later requests find them there. */
  supply() {
    // A worker that has died needs none.
    for (const [key, blobs] of this.#withheld)
      this.#connection.ask({ kind: "supply", key, blobs }).catch(() => {});
    this.#withheld.clear();
  }

  /**
   * @param {NamedFile[]} files
   * @param {Way} way
   * @param {RequestOptions} options
   * @returns {Promise<SchemaFiles & { rest: string[] }>} The schemas, and the other files' names.
   */
  findSchemas(files, way, options) {
    const ask = (/** @type {OfferedFile[]} */ offered) =>
      this.#connection.ask({ kind: "find_schemas", files: offered, options: { way } }, options);
    return ask(sparingly(files)).catch(ifWithheld(() => ask(files)));
  }

  /**
   * @param {string} key What the page calls the schema.
   * @param {unknown[]} parsed Its `.proto` files, from `parseProtos`.
   * @param {SchemaFiles["sets"]} sets
   * @param {RequestOptions} options
   * @returns {Promise<SchemaView>}
   */
  link(key, parsed, sets, options) {
    const files = Object.entries(sets).map(([name, bytes]) => ({ name, blob: new Blob([bytes]) }));
    return this.#connection.ask({ kind: "link", files, options: { key, parsed } }, options);
  }

  /**
   * When the signal aborts, have the worker free a document and every view that came from it.
   * @param {DocumentView} opened
   * @param {AbortSignal} signal
   */
  closeOnAbort({ handle }, signal) {
    const connection = this.#connection;
    // A worker that has died has nothing to free.
    const close = () => connection.ask({ kind: "close", handle }).catch(() => {});
    // The same signal cancels the requests that would still hold the document, so they go first.
    signal.addEventListener("abort", () => queueMicrotask(close));
  }

  /**
   * @param {number | string} handle
   * @param {string} action
   * @param {object} [args]
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  call(handle, action, args = {}, options = {}) {
    const json = JSON.stringify([handle, action, args]);
    const ask = () => this.#connection.ask({ kind: "call", json }, options);
    return ask().catch(
      ifWithheld(() => {
        this.supply();
        return ask();
      }),
    );
  }

  /**
   * Have the worker hold every view within a value until the signal aborts. A view that is not
   * kept as soon as its reply arrives is released.
   * @param {unknown} value
   * @param {AbortSignal} signal
   */
  keep(value, signal) {
    this.#connection.handles.keep(value, signal);
  }

  /** @returns {Promise<Stats>} */
  stats() {
    return this.#connection.ask({ kind: "stats" });
  }

  /**
   * Replace the worker, dead or alive. Files have to be opened again.
   * @returns {Promise<void>} the new `ready`
   */
  restart() {
    this.#connection.close(new DOMException("The parser was restarted.", "AbortError"));
    [this.#connection, this.ready] = this.#start();
    return this.ready;
  }

  /** @returns {[Connection, Promise<void>]} */
  #start() {
    let started = false;
    const connection = new Connection(
      (name) => this.#listeners.onStage?.(name),
      (error) => started && this.#listeners.onCrash?.(error),
    );
    const options = { onProgress: this.#listeners.onDownload };
    const ready = connection
      .ask({ kind: "start", manifestUrl: this.#manifestUrl }, options)
      .then(() => {
        started = true;
      });
    // Whoever awaits `ready` or makes a request hears of a failure. Nobody has to.
    ready.catch((error) => connection.close(error));
    return [connection, ready];
  }
}

/**
 * A handler that tries again if a request failed for want of a withheld file.
 * @param {() => Promise<any>} again
 */
function ifWithheld(again) {
  return (/** @type {Error} */ error) =>
    error?.message === WITHHELD ? again() : Promise.reject(error);
}

/**
 * Register the service worker. This comes last, so that it copies the runtime from the browser's
 * cache and slows no first view. Where it is not allowed, as over plain HTTP, the explorer just
 * needs a connection.
 *
 * @param {string} manifestUrl
 */
async function keepForOffline(manifestUrl) {
  try {
    await navigator.serviceWorker.register(new URL("../service-worker.js", manifestUrl));
    (await navigator.serviceWorker.ready).active?.postMessage(location.href);
  } catch (error) {
    console.info("The explorer will not be available offline.", error);
  }
}
