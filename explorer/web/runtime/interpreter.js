// Starting Pyodide, with all of its files requested at once.

import { AssetError, download, downloadBytes } from "./assets.js";

/** @import { Lockfile, PyodideAPI } from "../vendor/pyodide.js" */
/** @import { Snapshot } from "./snapshot.js" */

export const STANDARD_LIBRARY = "python_stdlib.zip";

/**
 * Left to itself, Pyodide logs a failed download and then waits for ever, and it refuses
 * WebAssembly served under a wrong media type. So its two large files are fetched here and handed
 * over through the two functions it calls for them.
 *
 * @param {string} folder absolute, with its closing slash
 * @param {Snapshot | null} snapshot With one, the standard library's file is left empty.
 * @param {Lockfile} packageIndex
 * @param {() => void} onDownloaded
 * @returns {Promise<PyodideAPI>}
 */
export async function startInterpreter(folder, snapshot, packageIndex, onDownloaded) {
  const [machine, library, { loadPyodide }, factory] = await Promise.all([
    compile(`${folder}pyodide.asm.wasm`),
    snapshot ? null : downloadBytes(folder + STANDARD_LIBRARY),
    importModule(`${folder}pyodide.js`),
    importModule(`${folder}pyodide.asm.js`),
  ]);
  const { fetch } = globalThis;
  const load = (/** @type {object} */ options) =>
    loadPyodide({ indexURL: folder, lockFileContents: packageIndex, ...options });
  return new Promise((resolve, reject) => {
    globalThis.fetch = async (url) => new Response(String(url).endsWith(".zip") ? library : null);
    WebAssembly.instantiateStreaming = async (_response, imports) => {
      const instance = WebAssembly.instantiate(machine, imports);
      instance.catch(reject);
      return { instance: await instance, module: machine };
    };
    Promise.resolve(snapshot?.downloaded).then(onDownloaded, reject);
    const started = snapshot
      ? snapshot.restore(load, factory.default)
      : load({ createPyodideModule: factory.default });
    started.finally(() => Object.assign(globalThis, { fetch })).then(resolve, reject);
  });
}

/** @param {string} url */
async function compile(url) {
  const type = "application/wasm";
  let response = await download(url);
  // Keep the original where possible: the browser caches compiled code beside it.
  if (response.headers.get("Content-Type") !== type) {
    response = new Response(response.body, { headers: { "Content-Type": type } });
  }
  return WebAssembly.compileStreaming(response).catch((error) => {
    throw new AssetError(url, error.message);
  });
}

/** @param {string} url */
function importModule(url) {
  return import(url).catch(() => {
    throw new AssetError(url, "no script arrived");
  });
}
