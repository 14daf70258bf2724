// What the scripts that run Pyodide under Node have in common.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

// Pyodide imports the `ws` package, for sockets, unless `require` is already defined.
globalThis.require = createRequire(import.meta.url);

/**
 * @param {string} runtime Pyodide's folder
 * @param {object} options for `loadPyodide`
 * @returns {Promise<any>}
 */
export async function start(runtime, options) {
  const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")).href);
  return loadPyodide({ indexURL: runtime, ...options });
}

/**
 * Run a Python script of this folder. If it fails, so does the process.
 * @param {any} pyodide
 * @param {string} name
 * @param {...string} parameters
 */
export function runScript(pyodide, name, ...parameters) {
  try {
    pyodide.runPython(`import sys; sys.argv[1:] = ${JSON.stringify(parameters)}`);
    pyodide.runPython(readFileSync(new URL(name, import.meta.url), "utf8"));
  } catch (error) {
    console.error(/** @type {Error} */ (error).message);
    process.exit(1);
  }
}
