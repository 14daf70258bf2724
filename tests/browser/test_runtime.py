"""The worker and its bridge, in real Pyodide, around a scripted session."""

import re
import time
from pathlib import Path
from unittest.mock import patch

import pytest

from support import scripted_session
from support.browser import Visitor, await_service_worker, serve
from wirebook.assets import CONTENT_POLICY, write, write_explorer
from wirebook.assets.bytecode import Compiler
from wirebook.schema import load

PAGE = f"""<!doctype html><title>Runtime</title><link rel="icon" href="data:,">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}"><input type="file">"""

START = """async () => {
  const { bridge, manifest } = document.querySelector("main").dataset;
  const { Runtime } = await import(bridge);
  window.stages = [];
  window.downloads = [];
  window.crashed = new Promise((onCrash) => {
    const onStage = (name) => stages.push(name);
    const onDownload = ({ done, total }) => downloads.push([done, total]);
    window.runtime = new Runtime(manifest, { onStage, onDownload, onCrash });
  });
  window.failure = (promise) => promise.then(
    () => null,
    ({ name, message, expected, detail }) => ({ name, message, expected, detail }),
  );
  return failure(runtime.ready);
}"""


class ScriptingCompiler(Compiler):
    def compile(self, files, label):
        if (name := "wirebook_explorer/browser/session.py") in files:
            script = Path(scripted_session.__file__).read_bytes()
            files = files | {name: script, "wirebook_explorer/browser/rehearsal.py": script}
        return super().compile(files, label)


def write_site(folder, proto_name):
    schemas = folder / "schemas"
    schemas.mkdir()
    (schemas / proto_name).write_text('syntax = "proto3";\n// A thing.\nmessage Thing {}\n')
    with patch.object(write, "Compiler", ScriptingCompiler):
        explorer = write_explorer(load(schemas), folder, print)
    bridge = explorer.entry.replace("main.js", "runtime/bridge.js")
    main = f'<main data-bridge="../{bridge}" data-manifest="../{explorer.manifest}">'
    (folder / "explorer").mkdir()
    (folder / "explorer/index.html").write_text(PAGE + main)
    return folder


def start(page, host):
    """Load the page and start a runtime. Returns why that failed, if it did."""
    page.goto(host.url + "explorer/")
    return page.evaluate(START)


def use_once(page, host):
    assert start(page, host) is None
    page.evaluate("runtime.preload()")
    await_service_worker(page)


def call(page, action, **args):
    return page.evaluate("([action, args]) => runtime.call(0, action, args)", [action, args])


def failure(page, expression):
    return page.evaluate(f"failure({expression})")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_site(tmp_path_factory.mktemp("runtime"), "first.proto")


@pytest.fixture
def host(folder):
    with serve(folder) as host:
        host.cacheable = False
        yield host


@pytest.fixture(scope="module")
def warm(browser, folder):
    visitor = Visitor(browser, service_workers="block")
    with serve(folder) as host:
        assert start(visitor.page, host) is None
        yield visitor.page
    visitor.context.close()
    visitor.assert_well_behaved()


def test_start_names_its_stages_and_runs_bytecode(warm):
    assert warm.evaluate("stages") == ["Loading Python", "Starting Python", "Loading the parser"]
    assert [Path(origin).suffix for origin in call(warm, "origins")] == [".pyc", ".pyc"]


def test_the_download_is_counted_in_bytes_to_its_end(warm, folder):
    large = ("pyodide-*/*.wasm", "snapshot-*", "wheels/wirebook_schema-*")
    total = sum(next(folder.glob(f"assets/{name}")).stat().st_size for name in large)
    downloads = warm.evaluate("downloads")
    assert downloads == sorted(downloads)
    assert (downloads[0][0] < total, downloads[-1]) == (True, [total, total])


def test_a_restored_python_keeps_the_fast_trampoline_and_has_the_real_clock(warm):
    trampoline, now = call(warm, "vitals")
    assert trampoline != 0
    assert abs(now - time.time()) < 60


def test_a_site_built_without_a_snapshot_starts_python_afresh(new_page, host, tmp_path):
    with patch.object(write, "memory_snapshot", return_value=None):
        host.folder = write_site(tmp_path, "first.proto")
    page = new_page(service_workers="block")
    assert start(page, host) is None
    assert [path for path in host.requests if path.endswith("python_stdlib.zip")]
    assert len(call(page, "arrays")) == 4
    assert "first.proto" in call(page, "schema_files")


def test_arrays_arrive_typed_and_exact(warm):
    arrays = warm.evaluate("""async () =>
      (await runtime.call(0, "arrays")).map((array) => `${array.constructor.name} ${array}`)""")
    assert arrays == [
        "Float64Array 0.5,0,0,0.25",
        f"BigInt64Array {2**63 - 1},-5",
        "Uint16Array 1,65535",
        "Float32Array ",
    ]


def test_a_file_is_read_in_slices_past_four_gibibytes(warm, tmp_path):
    size = 2**32 + 100
    with (tmp_path / "large é.bin").open("wb") as file:
        file.seek(size - 3)
        file.write(b"end")
    warm.set_input_files("input", file.name)
    before = warm.evaluate("runtime.stats()")
    opened = warm.evaluate("""() => {
      const [blob] = document.querySelector("input").files;
      return runtime.open([{ name: blob.name, blob }]);
    }""")
    assert opened == {"files": [["large é.bin", size]], "as": None}
    assert bytes(call(warm, "read", offset=size - 4, length=16)) == b"\0end"
    after = warm.evaluate("runtime.stats()")
    assert 0 < after["bytesRead"] - before["bytesRead"] < 2**16
    assert 0 < after["heapBytes"] < 2**27

    Path(file.name).unlink()
    error = failure(warm, 'runtime.call(0, "read", { offset: 0, length: 1 })')
    assert error["expected"]
    assert "large é.bin can no longer be read" in error["message"]


def test_bad_input_and_bugs_are_told_apart(warm):
    assert failure(warm, 'runtime.call(0, "refuse")') == {
        "name": "RemoteError",
        "message": "That cannot be done.",
        "expected": True,
        "detail": "",
    }
    bug = failure(warm, 'runtime.call(0, "divide")')
    assert not bug["expected"]
    assert "in divide" in bug["detail"]


def test_long_work_reports_lets_others_pass_and_stops_when_cancelled(warm):
    progress = warm.evaluate("""() => new Promise((onProgress) => {
      window.controller = new AbortController();
      const options = { signal: controller.signal, onProgress };
      window.spinning = failure(runtime.call(0, "spin", {}, options));
    })""")
    assert progress["label"] == "Spinning"
    assert call(warm, "count") >= progress["done"] > 0
    assert warm.evaluate("controller.abort(), spinning")["name"] == "AbortError"
    stopped_at = call(warm, "count")
    warm.wait_for_timeout(100)
    assert call(warm, "count") == stopped_at


def test_quick_requests_are_answered_in_order(warm):
    order = warm.evaluate("""async () => {
      const order = [];
      const ask = (n) => runtime.call(0, "count").then(() => order.push(n));
      await Promise.all([0, 1, 2, 3].map(ask));
      return order;
    }""")
    assert order == [0, 1, 2, 3]


def test_the_content_policy_binds_the_worker(browser, host, tmp_path):
    (tmp_path / "index.html").write_text("")
    reach = "(url) => fetch(url, { mode: 'no-cors' }).then(() => 'reached', () => 'refused')"
    with browser.new_context() as context, serve(tmp_path) as elsewhere:
        page = context.new_page()
        assert start(page, host) is None
        (worker,) = page.workers
        assert worker.evaluate(reach, host.url + "explorer/") == "reached"
        assert worker.evaluate(reach, elsewhere.url) == "refused"
        assert elsewhere.requests == []


def test_libraries_load_on_demand_and_a_failed_one_is_tried_again(new_page, host):
    page = new_page(service_workers="block")
    assert start(page, host) is None
    assert call(page, "loaded") == []
    assert not [
        path for path in host.requests if re.search("numpy|protobuf|stdlib|wirebook_explorer", path)
    ]

    host.faults["wheels/protobuf"] = 503
    error = failure(page, 'runtime.call(0, "schema_files")')
    assert error["expected"]
    assert "protobuf" in error["message"]
    assert "HTTP 503" in error["message"]
    host.faults.clear()
    assert "first.proto" in call(page, "schema_files")
    page.evaluate("runtime.preload()")
    assert call(page, "loaded") == ["numpy", "google.protobuf"]


def test_a_failed_asset_is_named_and_a_restart_recovers(new_page, host):
    page = new_page(service_workers="block")
    host.faults = {"runtime/worker.js": 404}
    assert "Could not load the parser's scripts" in start(page, host)["message"]
    (snapshot,) = host.folder.glob("assets/snapshot-*")
    faults = [
        ("manifest", 404),
        ("pyodide.asm.wasm", b"not WebAssembly"),
        ("snapshot-", 500),
        ("snapshot-", snapshot.read_bytes()[:-1000]),
        ("pyodide.asm.js", 404),
        ("wirebook_schema", 404),
    ]
    for name, fault in faults:
        host.faults = {name: fault}
        error = failure(page, "runtime.restart()")
        assert error["expected"]
        assert error["message"].startswith(f"Could not load {name}")
        assert failure(page, "runtime.stats()") == error
    host.faults = {}
    assert failure(page, "runtime.restart()") is None
    assert call(page, "count") == 0


def test_a_dead_worker_is_reported_and_a_restart_recovers(new_page, host):
    page = new_page(service_workers="block")
    assert start(page, host) is None
    assert "stopped unexpectedly" in failure(page, 'runtime.call(0, "abort")')["message"]
    assert page.evaluate("crashed.then((error) => error.expected)") is False

    assert failure(page, "runtime.restart()") is None
    page.evaluate('void (window.spinning = failure(runtime.call(0, "spin")))')
    page.workers[-1].evaluate("void setTimeout(close, 50)")
    assert page.evaluate("spinning")["message"] == "The parser was shut down."


def test_one_use_is_enough_for_offline_and_later_visits(page, host):
    use_once(page, host)
    host.offline = True
    assert "first.proto" in call(page, "schema_files")
    assert start(page, host) is None
    assert len(call(page, "arrays")) == 4

    host.offline = False
    host.requests.clear()
    assert start(page, host) is None
    page.evaluate("runtime.preload()")
    assert "explorer/" in host.requests
    assert not [path for path in host.requests if path.startswith("assets/")]


def test_a_rebuilt_site_never_meets_the_cached_parser(page, host, tmp_path):
    use_once(page, host)
    host.folder = write_site(tmp_path, "second.proto")
    host.requests.clear()
    assert start(page, host) is None
    assert "second.proto" in call(page, "schema_files")
    assert not [path for path in host.requests if re.search("pyodide-|snapshot-", path)]

    host.offline = True
    assert start(page, host) is None
    assert "second.proto" in call(page, "schema_files")
