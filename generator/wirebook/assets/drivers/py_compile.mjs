// Run run_py_compile.py inside Pyodide. Usage: node py_compile.mjs PYODIDE FOLDER
//
// FOLDER holds python_stdlib.zip, and all that run_py_compile.py takes.

import { join } from "node:path";
import process from "node:process";
import { runScript, start } from "./in_node.mjs";

const [runtime, folder] = process.argv.slice(2);
const { SOURCE_DATE_EPOCH, PYTHONHASHSEED } = process.env;

const pyodide = await start(runtime, {
  stdLibURL: join(folder, "python_stdlib.zip"),
  env: { SOURCE_DATE_EPOCH, PYTHONHASHSEED },
});
pyodide.mountNodeFS("/work", folder);
runScript(pyodide, "run_py_compile.py", "/work");
