// Start Pyodide, import the parser, and save the memory. Usage: node take_snapshot.mjs PYODIDE FOLDER
//
// FOLDER holds python_stdlib.zip and the parser's wheels, and is given a file named `result`.

import crypto from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { runScript, start } from "./in_node.mjs";

const [runtime, folder] = process.argv.slice(2);

// Nothing of this machine or this moment may get into the memory.
Date.now = () => 0;
Object.defineProperty(performance, "now", { value: () => 0 }); // Read-only in Node.js 18.
crypto.randomFillSync = (view) => view.fill(0);
Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Node.js" } });
Reflect.deleteProperty(WebAssembly, "Suspending"); // Only newer versions of Node.js have it.
const pyodide = await start(runtime, {
  stdLibURL: join(folder, "python_stdlib.zip"),
  env: { PYTHONHASHSEED: "0", LANG: "C.UTF-8" },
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

writeFileSync(join(folder, "result"), pyodide.makeMemorySnapshot());
