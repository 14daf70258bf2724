"""`wirebook open`, as a process, with a page open on it through a tunnel."""

import shutil
from contextlib import ExitStack

import numpy as np
import onnx
import pytest
from playwright.sync_api import expect

from support.browser import SUB_PATH, Explorer, Handler, await_service_worker, serve
from support.bucket import serving_a_bucket
from support.events import NAME, curve, log, write_runs
from support.examples import example, tfrecord
from support.models import onnx_model
from support.serving import append, opened, tunnel_to
from support.shell import GRAPH, panel, press, region
from support.sites import shop, write
from wirebook_explorer.framing.tfrecord import frame

KEPT_ADDRESSES = """async () => {
  const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
  return (await Promise.all(stores.map((store) => store.keys()))).flat().map(({ url }) => url);
}"""


class Root(Handler):
    """Serves from the origin's root, as `wirebook serve` does."""

    def do_GET(self):
        self.path = SUB_PATH + self.path[1:]
        super().do_GET()


@pytest.fixture
def visit(page):
    """Gives an explorer, which also has the command's `process` and the `tunnel` to it."""
    with ExitStack() as stack:

        def start(*arguments):
            explorer = Explorer(page)
            explorer.process = stack.enter_context(opened(*arguments))
            explorer.tunnel = stack.enter_context(tunnel_to(explorer.process.address))
            page.goto(explorer.tunnel.address, timeout=0)
            return explorer

        yield start


def record(tag, value, step):
    return frame(curve(tag, [value], [step])[0].SerializeToString())


def test_a_log_grows_in_its_charts_and_outlasts_a_dropped_tunnel(visit, tmp_path):
    path = write_runs(tmp_path / "logs", first=curve("loss", range(5000))) / "first" / NAME
    explorer = visit(tmp_path / "logs").settle()
    loss, tunnel = explorer.root.locator(".board-card", has_text="loss"), explorer.tunnel
    expect(loss).to_contain_text("5,000 points")
    explorer.root.get_by_label("Filter tags").fill("loss|accuracy")
    loss.get_by_role("application").press("+")
    expect(loss).to_contain_text("Reset zoom")
    before = tunnel.sent_of_files

    append(path, record("loss", 0.25, 5000) + record("accuracy", 0.5, 5000)[:20])
    expect(loss.locator(".series-legend")).to_have_text("0.25")
    expect(region(explorer, "Problems")).to_be_hidden()
    append(path, record("accuracy", 0.5, 5000)[20:] + record("hidden", 1, 0))
    write_runs(tmp_path / "logs", second=curve("loss", [7]))
    expect(loss.locator(".series-legend li")).to_have_text(["first 0.25", "second 7"])
    expect(panel(explorer).get_by_role("heading", level=4)).to_have_text(["accuracy", "loss"])
    expect(loss).to_contain_text("Reset zoom")
    expect(explorer.root.get_by_role("tab", name="Runs")).to_be_visible()
    assert tunnel.sent_of_files - before < path.stat().st_size / 20

    tunnel.is_up = False
    expect(explorer.root.get_by_role("alert")).to_contain_text("The connection is lost")
    expect(explorer.root.get_by_text("No longer live")).to_be_visible()
    (path.parent / f"{NAME}.resumed").write_bytes(log(*curve("loss", [0.125], [5001])))
    tunnel.is_up = True
    expect(loss.locator(".series-legend li").first).to_have_text("first 0.125")
    expect(explorer.root.get_by_role("alert")).to_be_hidden()

    shutil.rmtree(tmp_path / "logs/first")
    expect(loss).to_contain_text("1 point")
    assert explorer.page.evaluate("navigator.serviceWorker.getRegistrations()") == []


@pytest.mark.heavy
def test_a_folder_is_watched_until_training_starts(visit, tmp_path):
    (tmp_path / NAME).touch()
    explorer = visit(tmp_path)
    expect(explorer.root).to_contain_text("Waiting for data in")
    (tmp_path / "settings.yaml").write_text("rate: 0.1\n")
    expect(explorer.root).to_have_attribute("data-format", "unknown")
    write_runs(tmp_path, first=curve("loss", [3, 2]))
    expect(explorer.root.locator(".board-card")).to_contain_text("2 points")


@pytest.mark.heavy
def test_a_large_file_is_read_only_when_asked_and_never_passes_for_whole(visit, tmp_path):
    path = tmp_path / "train.tfrecord"
    path.write_bytes(tfrecord([example(label=7, weights=bytes(10**5))]) * 1000)
    explorer = visit(path).settle()
    expect(panel(explorer)).to_contain_text("so far")
    assert explorer.tunnel.sent_of_files < path.stat().st_size / 8

    explorer.tunnel.is_up = False
    explorer.root.get_by_role("button", name="Read all").click()
    expect(explorer.root.get_by_role("alert")).to_contain_text("wirebook open has stopped")
    expect(explorer.root.get_by_text("Partly read")).to_be_visible()
    explorer.tunnel.is_up = True
    press(explorer.root, "Resume")
    expect(explorer.settle().root.get_by_text("Partly read")).to_be_hidden()
    expect(panel(explorer)).to_contain_text("1,000 records")

    path.write_bytes(GRAPH)
    explorer.page.reload()
    assert explorer.settle().format == "tf-graphdef"
    assert explorer.documents.count() == 1


@pytest.mark.heavy
def test_two_models_are_compared_with_their_companions_also_after_a_reload(visit, tmp_path):
    paths = [tmp_path / version / "model.onnx" for version in ("old", "new")]
    for path, weight in zip(paths, (2, 2.75), strict=True):
        path.parent.mkdir()
        weights = [onnx.numpy_helper.from_array(np.float32([weight]), "w")]
        model = onnx_model([onnx.helper.make_node("Add", ["x", "w"], ["y"])], weights)
        onnx.save(model, path, save_as_external_data=True, location="w.data", size_threshold=0)
    explorer = visit(*paths)
    for _ in range(2):
        expect(explorer.settle().root.get_by_role("tab", selected=True)).to_have_text("Changes")
        expect(panel(explorer)).to_contain_text("0.75")
        expect(explorer.documents).to_have_text(["old/model.onnx", "new/model.onnx"])
        explorer.page.reload()


@pytest.mark.heavy
def test_logs_in_a_bucket_grow_too(visit):
    with serving_a_bucket() as bucket:
        bucket.put({f"logs/first/{NAME}": log(*curve("loss", [3, 2]))})
        legend = visit(bucket.url("logs")).settle().root.locator(".series-legend li")
        expect(legend).to_have_text(["2"])
        bucket.put({f"logs/first/{NAME}": log(*curve("loss", [3, 2, 1]))})
        bucket.put({f"logs/second/{NAME}": log(*curve("loss", [7]))})
        expect(legend).to_have_text(["first 1", "second 7"])


@pytest.mark.heavy
def test_firefox_reads_by_ranges_and_follows_a_log(firefox, tmp_path):
    path = write_runs(tmp_path, first=curve("loss", range(5000))) / "first" / NAME
    with opened(tmp_path) as process:
        firefox.get(process.address.replace("127.0.0.1", "localhost"))
        firefox.find_element("xpath", "//span[.='5,000 points']")
        append(path, record("loss", 0.25, 5000))
        assert firefox.find_element("xpath", "//span[.='5,001 points']").is_displayed()
        firefox.get("about:blank")


@pytest.mark.heavy
def test_private_schemas_are_used_and_an_earlier_service_worker_keeps_nothing(page, tmp_path):
    order = write(tmp_path, {"order.bin": b"\x0a\x03abc"}) / "order.bin"
    greedy = """addEventListener("activate", () => clients.claim());
      addEventListener("fetch", (event) => event.respondWith((async () => {
        const response = await fetch(event.request);
        await (await caches.open("all")).put(event.request, response.clone()).catch(() => {});
        return response;
      })()));"""
    arguments = (order, "--schemas", shop(tmp_path / "shop"), "--as", "shop.Order")
    with opened(*arguments) as process, tunnel_to(process.address) as tunnel:
        own_port = tunnel.far_port
        with serve(
            write(tmp_path / "earlier", {"index.html": "", "worker.js": greedy}), Root
        ) as host:
            tunnel.far_port = host.server_port
            page.goto(f"http://127.0.0.1:{tunnel.server_address[1]}/")
            page.evaluate("void navigator.serviceWorker.register('/worker.js')")
            await_service_worker(page)
        tunnel.far_port = own_port
        page.goto(tunnel.address, timeout=0)
        explorer = Explorer(page).settle()
        assert explorer.message == "shop.Order"
        expect(panel(explorer)).to_contain_text('"abc"')
        kept = page.evaluate(KEPT_ADDRESSES)
        assert kept and all("/assets/" in url and "schema-0" not in url for url in kept)
        page.goto(tunnel.address.replace("explorer/", "ref/").partition("#")[0] + "#shop.Order.id")
        expect(page.locator('[id="shop.Order.id"]')).to_be_visible()
