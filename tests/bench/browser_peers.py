"""Netron and bare Pyodide, in the same browser as Wirebook. Each gives its seconds."""

import json
import logging
import re
import socket
from contextlib import contextmanager

from support.probe import SCRIPT

_ELSEWHERE = re.compile(r"^https?://(?!127\.0\.0\.1:)")

_BARE_PAGE = """<!doctype html>
<script>
  window.answered = new Promise((resolve, reject) => {
    const worker = new Worker("bare.js", { type: "module" });
    worker.onmessage = ({ data }) => resolve([data, performance.now() / 1000]);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
</script>"""
_BARE_WORKER = """import { loadPyodide } from "./assets/%(runtime)spyodide.js";
import createPyodideModule from "./assets/%(runtime)spyodide.asm.js";
const pyodide = await loadPyodide({ createPyodideModule, lockFileContents: %(index)s });
postMessage(pyodide.runPython("import encodings; encodings.__file__"));"""


def netron(rig, path, small_path, nodes):
    """From file chosen until at least `nodes` are drawn, after a small file of the same format."""
    with _netron_server() as url, rig.page() as page:
        page.context.route(_ELSEWHERE, lambda route: route.abort())
        # Without this it asks a web service where it is, and then waits for a press of Accept.
        page.context.add_cookies([{"name": "consent", "value": "1", "url": url}])
        page.add_init_script(path=SCRIPT)
        page.goto(url)
        page.locator("body.welcome:not(.spinner), body.notification").wait_for(state="attached")
        # Half a year after its release, Netron refuses to run: `build.py lock --upgrade`.
        assert not (refusal := page.locator("#message-text").text_content()), f"Netron: {refusal}"
        devtools = page.context.new_cdp_session(page)
        for file in (small_path, path):
            _evaluate(devtools, f"probe.watchNetron({json.dumps(file.name)})")
            page.locator("#open-file-dialog").set_input_files(file)
            seconds = _evaluate(devtools, "probe.marks.drawn")
        drawn = page.locator(".graph-node").count()
        assert drawn >= nodes, f"Netron drew {drawn} nodes of {nodes}."
    return seconds


def bare_pyodide(rig, host):
    """From navigation until a worker has run a line of Python, on the site's own runtime files."""
    [path] = rig.site.glob("assets/manifest-*.json")
    manifest = json.loads(path.read_bytes())
    worker = _BARE_WORKER % {
        "runtime": manifest["runtime"],
        "index": json.dumps(manifest["packageIndex"]),
    }
    (rig.site / "bare.js").write_text(worker, encoding="utf-8")
    (rig.site / "bare.html").write_text(_BARE_PAGE, encoding="utf-8")
    with rig.page() as page:
        page.goto(f"{host.url}bare.html")
        module, seconds = page.evaluate("answered")
    assert module.endswith(".pyc"), f"The standard library is not byte-compiled: {module}"
    return seconds


def _evaluate(devtools, expression):
    """Playwright's own `evaluate` needs `window.eval`, which Netron does not have."""
    reply = devtools.send("Runtime.evaluate", {"expression": expression, "awaitPromise": True})
    assert "exceptionDetails" not in reply, reply["result"]["description"]
    return reply["result"].get("value")


@contextmanager
def _netron_server():
    import netron

    logging.getLogger("netron").setLevel(logging.WARNING)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host, port = netron.start(address=address, browse=False)
    try:
        yield f"http://{host}:{port}/"
    finally:
        netron.stop((host, port))
