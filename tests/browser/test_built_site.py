"""The runtime in the built-in site: offline, and in a second browser."""

import pytest

from support.browser import Explorer, await_service_worker, serve
from support.documents import encode

GRAPH = 'node { name: "input" op: "Placeholder" } node { name: "sum" op: "Add" input: "input" }'


@pytest.fixture
def graph(tmp_path):
    path = tmp_path / "graph.pb"
    path.write_bytes(encode("tensorflow.GraphDef", GRAPH))
    return path


@pytest.fixture
def text_graph(tmp_path):
    """Reading this needs the protobuf wheel, which no start-up loads."""
    path = tmp_path / "graph.pbtxt"
    path.write_text(GRAPH)
    return path


@pytest.fixture
def host(site_folder):
    with serve(site_folder) as host:
        host.cacheable = False
        yield host


def test_a_drop_on_any_page_leaves_the_explorer_usable_offline(page, host, graph, text_graph):
    page.goto(host.url)
    explorer = Explorer(page).drop(graph)
    assert explorer.format == "tf-graphdef"
    await_service_worker(page)

    host.offline = True
    failed = []
    page.on("requestfailed", lambda request: failed.append(request.url))
    explorer.visit(host.url).open(text_graph)
    assert (explorer.state, explorer.format) == ("ready", "tf-graphdef")
    assert failed == []


@pytest.mark.heavy
def test_firefox_opens_files_online_and_offline(firefox, host, graph, text_graph):
    def open_in_explorer(path):
        firefox.get(host.url + "explorer/")
        firefox.find_element("css selector", '#explorer[data-state="idle"]')
        firefox.find_element("id", "open-file").send_keys(str(path))
        done = '#explorer:is([data-state="ready"], [data-state="failed"]):not([aria-busy="true"])'
        return firefox.find_element("css selector", done).get_attribute("data-format")

    assert open_in_explorer(graph) == "tf-graphdef"
    firefox.execute_async_script("navigator.serviceWorker.ready.then(() => arguments[0]())")
    host.offline = True
    assert open_in_explorer(text_graph) == "tf-graphdef"


def test_a_first_view_waits_for_no_wheel_but_the_schemas(page, host):
    host.faults = dict.fromkeys(("wirebook_explorer", "numpy", "protobuf", "stdlib", "crc32"), 503)
    page.goto(f"{host.url}explorer/#sample=frozen-graph")
    page.locator('#explorer[data-state="ready"] .graph-operation').first.wait_for()
    drawing = next(n for n, path in enumerate(host.requests) if path.endswith("views/graph.js"))
    assert not [path for path in host.requests[:drawing] if any(map(path.count, host.faults))]
