"""Long work, many files in turn, and what happens when the worker or the network fails."""

import pytest

from support.browser import Explorer, end_worker, serve
from support.shell import GRAPH, byte, example, expect, panel, press, selected_field

COUNT_ADDRESSES = """() => {
  window.addresses = new Set();
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (blob) => [...addresses.add(createObjectURL(blob))].at(-1);
  URL.revokeObjectURL = (address) => addresses.delete(address) && revokeObjectURL(address);
}"""
GIF = r"GIF89a\001\0\001\0\200\0\0\0\0\0\377\377\377,\0\0\0\0\001\0\001\0\0\002\002D\001\0;"


@pytest.fixture
def host(site_folder):
    with serve(site_folder) as host:
        yield host


@pytest.fixture
def page(new_page):
    return new_page(service_workers="block")


def test_failed_assets_are_named_and_tried_again(page, host):
    host.faults = {".wasm": 503, "treemap.js": 503}
    explorer = Explorer(page).visit(host.url)
    assert explorer.state == "failed"
    expect(explorer.root.get_by_role("alert")).to_contain_text(".wasm")
    del host.faults[".wasm"]
    press(explorer.root, "Try again")
    assert explorer.settle().state == "idle"

    explorer.open_bytes(GRAPH).tab("Size")
    expect(panel(explorer).get_by_role("alert")).to_contain_text("treemap.js")
    host.faults = {}
    press(panel(explorer), "Try again")
    expect(panel(explorer)).to_contain_text("Where the bytes go")


def test_a_dead_worker_is_replaced_and_the_place_kept(page, host):
    explorer = Explorer(page).visit(host.url).open_bytes(GRAPH).tab("Bytes")
    byte(explorer, 8).click()
    with explorer.settle().opening():
        end_worker(page)
    expect(explorer.root.get_by_role("alert")).to_contain_text("restarted")
    assert selected_field(explorer) == "op"

    # A second death might be the file's doing, so it is not opened again unasked.
    end_worker(page)
    expect(explorer.root).to_have_attribute("data-state", "failed")
    with explorer.opening():
        press(explorer.root, "Try again")
    assert explorer.format == "tf-graphdef"


def test_background_work_is_cancelled_and_resumed(explorer, tmp_path):
    path = tmp_path / "many.tfrecord"
    path.write_bytes(example(n="int64_list { value: 1 }") * 1_500_000)
    # Cancelled from inside the page, since the test's own round trips might be slower than it.
    explorer.root.evaluate(
        """(root) => new MutationObserver((_, observer) => {
          const cancel = root.querySelector(".shell-header .x-progress button");
          if (cancel) observer.disconnect(), cancel.click();
        }).observe(root, { subtree: true, childList: true })"""
    )
    explorer.open(path)
    tally = panel(explorer).locator(".table-tally")
    expect(explorer.root.get_by_text("Partly read")).to_be_visible()
    expect(tally).not_to_have_text("1,500,000 records")
    press(explorer.root, "Resume")
    expect(tally).to_have_text("1,500,000 records")
    expect(explorer.settle().root.get_by_text("Partly read")).to_be_hidden()


def test_twenty_files_in_turn_leave_nothing_behind(page, host):
    explorer = Explorer(page).visit(host.url)
    page.evaluate(COUNT_ADDRESSES)
    devtools = page.context.new_cdp_session(page)
    pictures = example(photo=f'bytes_list {{ value: "{GIF}" }}') * 3

    def left_after(rounds):
        for _ in range(rounds):
            explorer.open_bytes(GRAPH).tab("Bytes").open_bytes(pictures)
            assert page.evaluate("addresses.size") >= 3
        explorer.close_all()
        for _ in range(3):
            devtools.send("HeapProfiler.collectGarbage")
        return devtools.send("Memory.getDOMCounters") | {"urls": page.evaluate("addresses.size")}

    first, last = left_after(1), left_after(9)
    assert last["urls"] == first["urls"] <= 1  # the address that started the layout worker
    assert last["jsEventListeners"] <= first["jsEventListeners"] + 5
    assert last["nodes"] <= first["nodes"] + 50
