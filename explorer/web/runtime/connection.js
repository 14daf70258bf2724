// One worker's life, seen from the page: requests out, replies matched to them, and its death.

import { Handles } from "./handles.js";
import { NOT_LOADED, spawn } from "./spawn.js";

/** @import { Progress, Question, Reply } from "./protocol.js" */

/**
 * @typedef {object} RequestOptions
 * @property {AbortSignal} [signal] stops the work, and rejects with the signal's reason
 * @property {(progress: Progress) => void} [onProgress]
 */

/**
 * @typedef {object} Pending
 * @property {(value: unknown) => void} resolve
 * @property {(error: unknown) => void} reject
 * @property {RequestOptions["onProgress"]} onProgress
 */

/** The element types of `{"$buffer": index, "type": ...}`, as NumPy names them. */
const ARRAY_TYPES = {
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  u8: BigUint64Array,
  i8: BigInt64Array,
  f4: Float32Array,
  f8: Float64Array,
};

/** A failure in the worker. Its message is written for the user. */
export class RemoteError extends Error {
  name = "RemoteError";

  /**
   * @param {string} message
   * @param {string} [detail] the traceback, which only a bug has
   */
  constructor(message, detail = "") {
    super(message);
    this.detail = detail;
    this.expected = !detail;
  }
}

export class Connection {
  #worker = spawn(new URL("worker.js", import.meta.url));
  handles = new Handles((handles) => this.#worker.postMessage({ kind: "release", handles }));
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {Error | null} */
  #closedBy = null;
  #onStage;
  #onDeath;

  /**
   * @param {(name: string) => void} onStage
   * @param {(error: RemoteError) => void} onDeath
   */
  constructor(onStage, onDeath) {
    this.#onStage = onStage;
    this.#onDeath = onDeath;
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      if (event.message?.includes(NOT_LOADED)) {
        this.#die("Could not load the parser's scripts. Check the connection and try again.");
      } else this.#die("The parser stopped unexpectedly.", event.message);
    };
  }

  /**
   * @param {Question} question
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  ask(question, { signal, onProgress } = {}) {
    const id = ++this.#lastId;
    const cancel = () => {
      this.#worker.postMessage({ kind: "cancel", id });
      this.#pending.get(id)?.reject(signal?.reason);
    };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#closedBy) throw this.#closedBy;
      this.#pending.set(id, { resolve, reject, onProgress });
      signal?.addEventListener("abort", cancel);
      this.#worker.postMessage({ ...question, id });
    }).finally(() => {
      this.#pending.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  /**
   * End the worker. Every request, waiting or yet to come, is rejected with `reason`.
   * @param {Error} reason
   */
  close(reason) {
    this.#closedBy ??= reason;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
  }

  /**
   * @param {string} message
   * @param {string} [detail]
   */
  #die(message, detail) {
    if (this.#closedBy) return;
    const error = new RemoteError(message, detail);
    this.close(error);
    this.#onDeath(error);
  }

  /** @param {Reply} reply */
  #receive(reply) {
    if (this.#closedBy) return;
    switch (reply.kind) {
      case "stage":
        return this.#onStage(reply.name);
      case "alive":
        // No event tells of a worker that the browser ended, but the lock it held comes free.
        return navigator.locks.request(reply.lock, () => this.#die("The parser was shut down."));
      case "crash":
        return this.#die(reply.message, reply.detail);
      case "progress":
        return this.#pending.get(reply.id)?.onProgress?.(reply.progress);
      case "result":
        this.handles.receive(reply.handles);
        // By way of a promise, so that a malformed result rejects its request.
        return this.#pending.get(reply.id)?.resolve(Promise.resolve(reply).then(parse));
      case "error":
        return this.#pending.get(reply.id)?.reject(new RemoteError(reply.message, reply.detail));
    }
  }
}

/**
 * @param {{ json: string, buffers: ArrayBuffer[] }} result
 * @returns {unknown}
 */
function parse({ json, buffers }) {
  if (!buffers.length) return JSON.parse(json);
  return JSON.parse(json, (_key, value) => {
    if (typeof value?.$buffer !== "number" || !Object.hasOwn(ARRAY_TYPES, value.type)) return value;
    const type = /** @type {keyof typeof ARRAY_TYPES} */ (value.type);
    return new ARRAY_TYPES[type](buffers[value.$buffer]);
  });
}
