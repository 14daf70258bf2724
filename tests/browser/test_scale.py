"""What large files cost, counted in bytes and in the order of events. `build.py bench` times it."""

from random import Random

import pytest
from playwright.sync_api import expect

from bench.inputs.models import write_heavy_model
from support import examples
from support.browser import serve
from support.events import curve, write_runs
from support.probe import ProbedExplorer
from support.shell import byte, example, panel, region


@pytest.fixture
def probed(page, site_url):
    return ProbedExplorer(page).visit(site_url)


def test_weights_are_skipped_unread_and_the_last_byte_is_in_reach(probed, tmp_path):
    path = tmp_path / "heavy.onnx"
    for width in (1000, 3083):  # 200 MB and 1.9 GB
        write_heavy_model(path, 50, width, sparse=True)
        before = probed.bytes_read
        probed.open(path)
        expect(probed.root.locator(".graph-operation")).to_have_count(50)
        assert 0 < probed.bytes_read - before < 0.03 * 200e6

    last = path.stat().st_size - 1
    with path.open("rb") as file:
        file.seek(last)
        wanted = file.read().hex().upper()
    dump = probed.tab("Bytes").root.get_by_role("grid", name="Bytes in hex")
    dump.evaluate("dump => dump.scrollTo(0, dump.scrollHeight)")
    expect(byte(probed, last)).to_have_text(wanted)
    assert probed.heap_bytes < 100e6


def test_twenty_files_in_turn_do_not_grow_the_heap(probed, tmp_path):
    path = tmp_path / "long.tfrecord"
    path.write_bytes(example(text=f'bytes_list {{ value: "{"x" * 2000}" }}') * 1000)
    heaps = []
    for _ in range(20):
        expect(panel(probed.open(path))).to_contain_text("1,000 records, with 1 feature.")
        heaps.append(probed.heap_bytes)
    assert heaps[-1] == heaps[4], heaps


def test_the_tree_answers_while_the_analysis_is_unfinished(probed, tmp_path):
    path = tmp_path / "many.tfrecord"
    path.write_bytes(example(n="int64_list { value: 1 }") * 600_000)
    answers_in_time = probed.choose(path, then="probe.questionTree(20)").outcome()
    assert len(answers_in_time) >= 4
    expect(panel(probed.settle())).to_contain_text("600,000 records, with 1 feature.")


COUNT_BYTES_WAITED_FOR = """() => {
  const { readAsArrayBuffer } = FileReaderSync.prototype;
  self.waitedFor = 0;
  FileReaderSync.prototype.readAsArrayBuffer = function (blob) {
    self.waitedFor += blob.size;
    return readAsArrayBuffer.call(this, blob);
  };
}"""


@pytest.mark.heavy
@pytest.mark.parametrize("faults", [{}, {"streamer.js": 404}], ids=["streamed", "no streamer"])
def test_reading_ahead_loses_no_record_and_reads_little_twice(page, site_folder, tmp_path, faults):
    """The file outlasts one stream, and some records are longer than what reads overlap by."""
    random = Random(0)
    sizes = random.choices([30, 40_000, 300_000, 1_500_000], [50, 40, 8, 2], k=1200)
    frames = [examples.framed(examples.example(b=random.randbytes(size))) for size in sizes]
    frames[-20] = frames[-20][:20] + bytes([frames[-20][20] ^ 1]) + frames[-20][21:]
    path = tmp_path / "mixed.tfrecord"
    path.write_bytes(b"".join(frames))
    with serve(site_folder) as host:
        host.faults = faults
        probed = ProbedExplorer(page).visit(host.url)
        for worker in page.workers:
            worker.evaluate(COUNT_BYTES_WAITED_FOR)
        expect(panel(probed.open(path))).to_contain_text("1,199 records, with 1 feature.")
    assert any(request.endswith("streamer.js") for request in host.requests)
    waited_for = sum(worker.evaluate("self.waitedFor ?? 0") for worker in page.workers)
    assert (waited_for < path.stat().st_size / 2) == (not faults)
    expect(region(probed, "Problems")).to_contain_text(f"{sum(map(len, frames[:-20])):,}")
    assert 2**26 < path.stat().st_size <= probed.bytes_read < 1.3 * path.stat().st_size


def asked(probed, action):
    return sum(name == action for name, *_ in probed.page.evaluate("probe.requests()"))


def test_a_table_behind_another_tab_is_brought_up_to_date_when_it_is_shown(probed, tmp_path):
    path = tmp_path / "many.tfrecord"
    path.write_bytes(example(n="int64_list { value: 1 }") * 300_000)
    probed.choose(path, tab="Feature spec").seconds_to("settled")
    before = asked(probed, "rows")
    expect(panel(probed.tab("Overview")).get_by_role("gridcell").first).to_have_text("0")
    assert asked(probed, "rows") > before


def test_charts_that_wait_their_turn_are_not_asked_for_twice(probed, tmp_path):
    curves = [point for tag in "abcd" for point in curve(tag, [1, 2, 3])]
    probed.open(write_runs(tmp_path / "logs", only=curves))
    search = probed.root.get_by_label("Filter tags")
    search.fill("nothing")
    expect(probed.settle().root.locator(".board-card")).to_have_count(0)
    before = asked(probed, "chart")
    search.fill("")
    expect(probed.root.locator(".board-card canvas")).to_have_count(4)
    assert asked(probed.settle(), "chart") == before + 4
