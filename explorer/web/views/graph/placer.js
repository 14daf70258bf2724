/** Running the layout worker, so that the page never waits on it and can always stop it. */

import { spawn } from "../../runtime/spawn.js";

/** @import { Answer, Request } from "./worker.js" */

/** Scenes are sized to take a few seconds at worst, so this is only reached by a surprise. */
const PATIENCE_MS = 20_000;

/** @type {Worker | null} Kept running between layouts, which saves loading and compiling it. */
let spare = null;

function start() {
  const worker = spawn(new URL("worker.js", import.meta.url));
  worker.addEventListener("error", () => {
    if (spare === worker) spare = null;
  });
  return worker;
}

export function prepare() {
  spare ??= start();
}

/**
 * @param {Request} request
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function placeBlocks(request, signal) {
  signal.throwIfAborted();
  const worker = spare ?? start();
  spare = null;
  const listening = new AbortController();
  const options = { signal: listening.signal };
  try {
    const answer = await new Promise((resolve, reject) => {
      const fail = () => reject(new Error("This graph could not be laid out."));
      worker.addEventListener("message", (event) => resolve(event.data), options);
      worker.addEventListener("error", fail, options);
      signal.addEventListener("abort", () => reject(signal.reason), options);
      const timer = setTimeout(fail, PATIENCE_MS);
      listening.signal.addEventListener("abort", () => clearTimeout(timer));
      worker.postMessage(request);
    });
    if (spare) worker.terminate();
    else spare = worker;
    return answer;
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    listening.abort();
  }
}
