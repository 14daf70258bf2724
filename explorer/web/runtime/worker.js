// The parser's worker: starts Python, passes it requests, and gives it time in slices.
// Its Python half is wirebook_explorer/browser/worker.py.

import { AssetError, download, downloadBytes, watchDownloads } from "./assets.js";
import { Checksums } from "./checksums.js";
import { fetchRanges } from "./http.js";
import { STANDARD_LIBRARY, startInterpreter } from "./interpreter.js";
import { Reader } from "./reader.js";
import { Snapshot } from "./snapshot.js";
import { STAGES } from "./stages.js";
import { LIBRARY, Wheels } from "./wheels.js";

/** @import { PyodideAPI } from "../vendor/pyodide.js" */
/** @import { Manifest, OfferedFile, Reply, Request } from "./protocol.js" */

/** @typedef {{ manifest: Manifest, pyodide: PyodideAPI, wheels: Wheels, python: any }} Parser */

const ENGINE = "wirebook_explorer";
const SCHEMA_PACKAGE = "wirebook_schema";
/** Past this, Pyodide copies buffers to JavaScript as zeros. */
const HEAP_LIMIT = 2 ** 31;

const reader = new Reader();
const checksums = new Checksums();
/** @type {Map<number, OfferedFile[]>} Those that await their blobs, by the page's key. */
const unsupplied = new Map();

/** What Python may ask of JavaScript. */
const host = {
  read: reader.read.bind(reader),
  is_behind: () => reader.isBehind,
  fetch: fetchRanges,
  crc32c: checksums.crc32c.bind(checksums),
  /** @type {(id: number, json: string) => void} */
  progress(id, json) {
    send({ kind: "progress", id, progress: JSON.parse(json) });
  },
  /** @type {(id: number, json: string, arrays?: Uint8Array<ArrayBuffer>[], handles?: string) => void} */
  resolve(id, json, arrays = [], handles = "[]") {
    const buffers = arrays.map((array) => array.buffer);
    send({ kind: "result", id, json, buffers, handles: JSON.parse(handles) }, buffers);
  },
  /** @type {(id: number, message: string, detail: string) => void} */
  reject(id, message, detail) {
    send({ kind: "error", id, message, detail });
  },
};

/** @type {Promise<Parser>} */
let starting;

// A message to ourselves queues behind the page's requests, which a microtask would starve.
const turns = new MessageChannel();
let turnBooked = false;

turns.port1.onmessage = () => {
  turnBooked = false;
  starting.then(takeTurn).catch(crash);
};

self.onmessage = (/** @type {MessageEvent<Request>} */ { data: request }) => {
  if (request.kind === "start") starting = start(request.manifestUrl, request.id);
  starting.then((parser) => accept(request, parser)).catch(crash);
};

navigator.locks?.request(`wirebook-worker-${crypto.randomUUID()}`, (lock) => {
  if (lock) send({ kind: "alive", lock: lock.name });
  return new Promise(() => {});
});

/**
 * @param {string} manifestUrl
 * @param {number} id Of the request, whose progress is the download's.
 * @returns {Promise<Parser>}
 */
async function start(manifestUrl, id) {
  send({ kind: "stage", name: STAGES.downloading });
  /** @type {Manifest} */
  const manifest = await (await download(manifestUrl)).json();
  const absolute = (/** @type {string} */ address) => new URL(address, manifestUrl).href;
  const addresses = Object.fromEntries(
    Object.entries({ ...manifest.wheels, ...manifest.onDemand }).map(([name, address]) => [
      name,
      absolute(address),
    ]),
  );
  watchDownloads(
    Object.entries(manifest.sizes).map(([address, size]) => [absolute(address), size]),
    (done, total) => send({ kind: "progress", id, progress: { label: "", done, total } }),
  );
  const runtime = absolute(manifest.runtime);
  const saved = manifest.snapshot;
  const snapshot = saved && new Snapshot(absolute(saved.address), saved.size);
  if (snapshot) addresses[LIBRARY] = runtime + STANDARD_LIBRARY;
  const names = Object.keys(manifest.wheels);
  const [pyodide, contents] = await Promise.all([
    startInterpreter(runtime, snapshot, manifest.packageIndex, () =>
      send({ kind: "stage", name: STAGES.starting }),
    ),
    Promise.all(names.map((name) => downloadBytes(addresses[name]))),
    snapshot?.downloaded,
  ]);

  send({ kind: "stage", name: STAGES.importing });
  const wheels = new Wheels(pyodide, addresses);
  for (const [index, name] of names.entries()) wheels.place(name, contents[index]);
  const python = startEngine(pyodide, wheels, Object.keys(addresses));
  return { manifest, pyodide, wheels, python };
}

/**
 * @param {PyodideAPI} pyodide
 * @param {Wheels} wheels
 * @param {string[]} packages
 */
function startEngine(pyodide, wheels, packages) {
  // What starting up makes is there for good, so the garbage collector need never look at it.
  const collector = pyodide.pyimport("gc");
  collector.disable();
  pyodide.pyimport("sys").path.insert(0, wheels.pathOf(ENGINE));
  pyodide.pyimport(`${ENGINE}.browser.imports`).install(packages, wheels.locate.bind(wheels));
  const python = pyodide
    .pyimport(`${ENGINE}.browser.worker`)
    .start(host, wheels.locate(SCHEMA_PACKAGE));
  collector.freeze();
  collector.enable();
  return python;
}

/**
 * @param {Request} request
 * @param {Parser} parser
 */
async function accept(request, parser) {
  const { manifest, pyodide, wheels, python } = parser;
  if (request.kind === "release") return python.release(request.handles);
  const { id } = request;
  switch (request.kind) {
    case "start":
      return host.resolve(id, "null");
    case "stats":
      return host.resolve(
        id,
        JSON.stringify({
          heapBytes: heapBytes(pyodide),
          bytesRead: reader.bytesRead,
          viewsHeld: python.views_held(),
        }),
      );
    case "close":
      python.close(request.handle);
      return host.resolve(id, "null");
    case "cancel":
      return python.cancel(id);
    case "preload":
      // If this fails, the import tries once more and reports why.
      await Promise.all([
        wheels.complete(manifest.neverPreloaded).catch(() => {}),
        checksums.load(),
        reader.startStreamer(),
      ]);
      python.preload(id);
      break;
    case "supply":
      for (const [index, file] of unsupplied.get(request.key)?.entries() ?? [])
        file.blob = request.blobs[index];
      unsupplied.delete(request.key);
      return host.resolve(id, "null");
    case "open":
    case "find_schemas":
    case "link": {
      const { kind, files, options } = request;
      if (kind === "open" && request.key) unsupplied.set(request.key, files);
      const listed = files.map(({ name, blob }) =>
        blob && "url" in blob ? { ...blob, name } : name,
      );
      python.give_files(id, kind, files, JSON.stringify([listed, options]));
      break;
    }
    case "call":
      python.call(id, request.json);
      break;
  }
  // Its first slice comes at once, so quick requests are answered in the order they were made.
  takeTurn(parser);
}

/** @param {Parser} parser */
function takeTurn({ pyodide, python }) {
  if (python.work() && !turnBooked) {
    turnBooked = true;
    reader.caughtUp().then(() => turns.port2.postMessage(null));
  }
  if (heapBytes(pyodide) > HEAP_LIMIT) {
    send({ kind: "crash", message: "The parser ran out of memory.", detail: "" });
  }
}

/** @param {any} pyodide */
function heapBytes(pyodide) {
  return pyodide._module.HEAPU8.length;
}

/**
 * Python reports its own errors, so whatever gets here has left the interpreter unusable.
 * @param {any} error
 */
function crash(error) {
  if (error instanceof AssetError) send({ kind: "crash", message: error.message, detail: "" });
  else {
    const detail = String(error?.stack ?? error?.message ?? error);
    send({ kind: "crash", message: "The parser stopped unexpectedly.", detail });
  }
}

/**
 * @param {Reply} reply
 * @param {Transferable[]} [transfer]
 */
function send(reply, transfer = []) {
  postMessage(reply, { transfer });
}
