// Start Pyodide, import the parser, and save the memory. Usage: node take_snapshot.mjs PYODIDE FOLDER
//
// FOLDER holds python_stdlib.zip and the parser's wheels, and is given a file named `result`.

import crypto from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { runScript, start } from "./in_node.mjs";

// As in web/runtime/snapshot.js.
const PAGE_BYTES = 1024;
const CONSTANT_BYTES = 2 ** 22;

const [runtime, folder] = process.argv.slice(2);

// Nothing of this machine or this moment may get into the memory.
Date.now = () => 0;
Object.defineProperty(performance, "now", { value: () => 0 }); // Read-only in Node.js 18.
crypto.randomFillSync = (view) => view.fill(0);
Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Node.js" } });
Reflect.deleteProperty(WebAssembly, "Suspending"); // Only newer versions of Node.js have it.
const pyodide = await start(runtime, {
  stdLibURL: join(folder, "python_stdlib.zip"),
  // Without the columns of each instruction, which only underline a traceback, it is 7% smaller.
  env: { PYTHONHASHSEED: "0", LANG: "C.UTF-8", PYTHONNODEBUGRANGES: "1" },
  _sysExecutable: "/python",
  _makeSnapshot: true,
});

// The paths are those that web/runtime/wheels.js gives them.
const wheels = readdirSync(folder)
  .filter((name) => name.endsWith(".whl"))
  .sort();
for (const name of wheels) pyodide.FS.writeFile(`/lib/${name}`, readFileSync(join(folder, name)));
runScript(pyodide, "import_parser.py", ...wheels.map((name) => `/lib/${name}`));

// Zero is the trampoline that every browser has. See web/runtime/snapshot.js.
const { HEAP32, __PyRuntime, __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET } = pyodide._module;
HEAP32[(__PyRuntime + HEAP32[__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4] = 0;

// A fifth of the memory is Python's constant data, which the browser already has from the
// WebAssembly file. Each such page is left as zeros, for snapshot.js to fill in.
const memory = Buffer.from(pyodide.makeMemorySnapshot());
const heap = memory.subarray(memory.length - pyodide._module.HEAPU8.length);
const initial = await initialMemory(runtime);
const blank = Buffer.alloc(PAGE_BYTES);
for (let start = 0; start < CONSTANT_BYTES; start += PAGE_BYTES) {
  const [page, before] = [heap, initial].map((bytes) => bytes.subarray(start, start + PAGE_BYTES));
  if (page.equals(before)) page.fill(0);
  else if (page.equals(blank)) throw new Error("A page of zeros would be taken for one left out.");
}

writeFileSync(join(folder, "result"), memory);

/**
 * Pyodide's memory as a browser has it just before restoring: made, but with Python not started.
 * @param {string} runtime
 * @returns {Promise<Uint8Array>}
 */
async function initialMemory(runtime) {
  const factory = await import(pathToFileURL(join(runtime, "pyodide.asm.mjs")).href);
  return new Promise((resolve, reject) => {
    const createPyodideModule = async (/** @type {object} */ settings) => {
      resolve((await factory.default(settings)).HEAPU8);
      return new Promise(() => {});
    };
    start(runtime, { _loadSnapshot: memory, createPyodideModule }).catch(reject);
  });
}
