// Starts Python as the explorer's worker does, and runs a script on what parse.js makes of files.

async function run({ modules, manifestUrl, files, python }) {
  const { startInterpreter, STANDARD_LIBRARY } = await import(`${modules}runtime/interpreter.js`);
  const { Snapshot } = await import(`${modules}runtime/snapshot.js`);
  const { LIBRARY, Wheels } = await import(`${modules}runtime/wheels.js`);
  const { parseProtos } = await import(`${modules}schemas/parse.js`);
  const manifest = await (await fetch(manifestUrl)).json();
  const at = (address) => new URL(address, manifestUrl).href;
  const listed = Object.entries({ ...manifest.wheels, ...manifest.onDemand });
  const addresses = Object.fromEntries(listed.map(([name, address]) => [name, at(address)]));
  addresses[LIBRARY] = at(manifest.runtime) + STANDARD_LIBRARY;
  const snapshot = new Snapshot(at(manifest.snapshot.address), manifest.snapshot.size);
  const runtime = at(manifest.runtime);
  const pyodide = await startInterpreter(runtime, snapshot, manifest.packageIndex, () => {});
  const wheels = new Wheels(pyodide, addresses);
  pyodide.pyimport("sys").path.insert(0, wheels.locate("wirebook_explorer"));
  const imports = pyodide.pyimport("wirebook_explorer.browser.imports");
  imports.install(Object.keys(addresses), wheels.locate.bind(wheels));
  pyodide.globals.set("parsed", JSON.stringify(await parseProtos(files)));
  return pyodide.runPython(python);
}

self.onmessage = async ({ data }) => {
  postMessage(await run(data).catch((error) => ({ error: String(error) })));
};
