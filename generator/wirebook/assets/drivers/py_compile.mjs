// Run run_py_compile.py inside Pyodide. Usage: node py_compile.mjs PYODIDE TOOLS ARCHIVE

import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { runScript, start } from "./in_node.mjs";

const [runtime, tools, archive] = process.argv.slice(2);
const { SOURCE_DATE_EPOCH, PYTHONHASHSEED, WIREBOOK_STANDARD_LIBRARY } = process.env;

const pyodide = await start(runtime, {
  stdLibURL: WIREBOOK_STANDARD_LIBRARY || undefined,
  env: { SOURCE_DATE_EPOCH, PYTHONHASHSEED },
});
pyodide.mountNodeFS("/tools", tools);
pyodide.FS.writeFile("/tmp/sources.zip", readFileSync(archive));
runScript(pyodide, "run_py_compile.py", "/tools", "/tmp/sources.zip");
writeFileSync(archive, pyodide.FS.readFile("/tmp/sources.zip"));
