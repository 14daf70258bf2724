"""The rows that set Wirebook beside itself: huge files, long work, many files, ten times more."""

import gzip
import json
import shutil
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

import wirebook
from bench import builds, openings
from bench import workloads as inputs
from bench.figures import KILOBYTES, MEGABYTES, SECONDS, Figure
from bench.processes import WIREBOOK, keep_to_one_core, timed
from support.shell import byte, enter, panel

_HEAP_LIMIT = 500e6
_FIRST_VIEWS = 3
"""Of each size in one run: they take a few frames each, so one alone is mostly chance."""


def huge(workload, small, rig):
    """The first view and the last byte, which must not wait for the file to be read."""
    views = {small: [], workload: []}
    for _ in range(_FIRST_VIEWS):
        for one, times in views.items():
            with rig.explorer(*small.files) as explorer, rig.profiled(explorer):
                times.append(explorer.choose(*one.files).seconds_to("first_view"))
    with rig.explorer(*small.files) as explorer:
        format_id = explorer.format
        explorer.choose(*workload.files).seconds_to("first_view")
        assert explorer.format == format_id
        _assert_last_byte_shown(explorer, max(workload.files, key=lambda f: f.stat().st_size))
        heap = explorer.heap_bytes
    reference = median(views[small])
    yield Figure("first view", median(views[workload]), SECONDS, "a small file", reference, 2)
    yield Figure("heap, with the last byte shown", heap, MEGABYTES, must=_HEAP_LIMIT)


def whole(workload, small, rig):
    """The same files left open until every checksum is verified."""
    with rig.explorer(*small.files) as explorer, rig.profiled(explorer):
        seconds = explorer.choose(*workload.files).seconds_to("settled")
        openings.assert_whole_and_sound(explorer)
        expect(panel(explorer)).to_contain_text(f"{workload.count:,}")
        yield Figure("all background work", seconds)
        yield Figure("read", explorer.bytes_read, MEGABYTES)
        yield Figure("heap", explorer.heap_bytes, MEGABYTES, must=_HEAP_LIMIT)


def tree_latency(rig):
    for kind, workload, small in (
        ("log", inputs.TENFOLD_LOG, inputs.SMALL_LOG),
        ("examples", inputs.TENFOLD_EXAMPLES, inputs.SMALL_EXAMPLES),
        ("images", inputs.TENFOLD_IMAGES, inputs.SMALL_IMAGES),
    ):
        with rig.explorer(small.path) as explorer, rig.profiled(explorer):
            waits = explorer.choose(workload.path, then="probe.questionTree(100)").outcome()
        assert len(waits) >= 10, "The analysis was too short to be interrupted."
        yield Figure(f"{kind}: median answer", median(waits))
        yield Figure(f"{kind}: slowest answer", max(waits), must=0.1)


def cancel(rig):
    workload = inputs.TENFOLD_EXAMPLES
    with rig.explorer(inputs.SMALL_EXAMPLES.path) as explorer:
        seconds = explorer.choose(workload.path, then="probe.cancel(1000)").outcome()
        read = explorer.settle().bytes_read
        explorer.page.wait_for_timeout(500)
        assert explorer.bytes_read == read < workload.size, "The work went on."
        expect(panel(explorer)).to_contain_text("so far")
    yield Figure("from Cancel until it is shown", seconds, must=0.1)


def twenty_files(rig):
    turn = (inputs.LOG, inputs.EXAMPLES, inputs.DEEP_MODEL, inputs.IMAGES, inputs.HEAVY_MODEL)
    heaps, page_heaps = [], []
    with rig.explorer(inputs.SMALL_LOG.path) as explorer:
        devtools = explorer.page.context.new_cdp_session(explorer.page)
        for _ in range(4):
            for workload in turn:
                explorer.choose(workload.path).seconds_to("settled")
                openings.assert_whole_and_sound(explorer)
                explorer.close_all()
            devtools.send("HeapProfiler.collectGarbage")
            page_heaps.append(devtools.send("Runtime.getHeapUsage")["usedSize"])
            heaps.append(explorer.heap_bytes)
    yield Figure("heap after twenty", heaps[-1], MEGABYTES, "after five", heaps[0], 1)
    yield Figure("the page's own heap", page_heaps[-1], MEGABYTES, "after five", page_heaps[0])


def tenfold(open_, larger, workload, small, rig):
    once, more = open_(rig, workload, small), open_(rig, larger, small)
    yield Figure("time", more.seconds, SECONDS, "a tenth", once.seconds, 10)
    if open_ is openings.model:
        yield Figure("every field checked", more.settled, SECONDS, "a tenth", once.settled, 10)
    yield Figure("heap", more.heap_bytes, MEGABYTES, "a tenth", once.heap_bytes)


def tenfold_site(rig):
    once, more = (
        builds.wirebook(rig, t, "protos") for t in (inputs.SCHEMAS, inputs.TENFOLD_SCHEMAS)
    )
    yield Figure("time", more.seconds, SECONDS, "a tenth", once.seconds, 10)
    yield Figure("peak memory", more.peak_bytes, MEGABYTES, "a tenth", once.peak_bytes)


def command_memory(_rig):
    images, examples = (
        (inputs.IMAGES, inputs.TENFOLD_IMAGES),
        (inputs.EXAMPLES, inputs.TENFOLD_EXAMPLES),
    )
    for label, run, pair in (
        ("inspect examples", _inspect, examples),
        ("inspect images", _inspect, images),
        ("decode images", _decode, images),
        ("export images", _export, images),
    ):
        once, more = (run(workload).peak_bytes for workload in pair)
        yield Figure(f"{label}: peak memory", more, MEGABYTES, "a tenth", once)


def command_shards(_rig):
    """One large file is divided among the cores too, so it is also timed on only one."""
    alone = _inspect(inputs.TENFOLD_EXAMPLES, preexec_fn=keep_to_one_core).seconds
    whole, spread = (_inspect(one).seconds for one in (inputs.TENFOLD_EXAMPLES, inputs.SHARDS))
    yield Figure("inspect ten shards", spread, SECONDS, "one file on one core", alone, 1)
    yield Figure("  the same", spread, SECONDS, "one file on all cores", whole)


def command_edit(_rig):
    """The best of three for each, since a virtual machine is slow to hand out fresh memory."""
    with tempfile.TemporaryDirectory(dir=inputs.HUGE_MODEL.path.parent) as folder:
        model, new = Path(folder, "model.onnx"), Path(folder, "new.onnx")
        shutil.copyfile(inputs.HUGE_MODEL.path, model)  # Without its holes, which `cp` would skip.
        edit = (*WIREBOOK, "edit", model, "--set", 'graph.name="renamed"', "-o", new)
        copies, edits = [], []
        for _ in range(3):
            for command, runs in ((("cp", model, new), copies), (edit, edits)):
                new.unlink(missing_ok=True)
                runs.append(timed(*command))
        assert wirebook.open(new).get("graph.name") == "renamed"
    ours, theirs = (min(run.seconds for run in runs) for runs in (edits, copies))
    yield Figure("rename a 1.9 GB model's graph", ours, SECONDS, "cp", theirs, 2)
    yield Figure("peak memory", max(run.peak_bytes for run in edits), MEGABYTES, must=200e6)


def page_weight(rig):
    def weight(address):
        return len(gzip.compress((rig.site / address).read_bytes(), 6))

    pages = (path.relative_to(rig.site).as_posix() for path in rig.site.rglob("index.html"))
    heaviest = max(pages, key=weight)
    rig.host.requests.clear()
    with rig.page() as page:
        page.goto(rig.host.url + heaviest, wait_until="networkidle")
    assert heaviest in rig.host.requests
    total = sum(map(weight, rig.host.requests))
    yield Figure(heaviest.removesuffix("index.html"), total, KILOBYTES, must=100e3)


def _assert_last_byte_shown(explorer, path):
    last = path.stat().st_size - 1
    with path.open("rb") as file:
        file.seek(last)
        wanted = file.read().hex().upper()
    explorer.root.get_by_role("tab", name="Bytes").click()
    if (files := panel(explorer).get_by_role("combobox")).count():
        files.select_option(path.name)
    dump = explorer.root.get_by_role("grid", name="Bytes in hex")
    expect(dump).to_have_attribute("aria-rowcount", str(last // 16 + 1))
    enter(explorer.root, "Go to offset", str(last))
    expect(byte(explorer, last)).to_have_text(wanted)
    expect(byte(explorer, last)).to_be_in_viewport()


def _inspect(workload, **options):
    finished = timed(*WIREBOOK, "inspect", workload.path, "--json", **options)
    assert json.loads(finished.output)["records"] == workload.count
    return finished


def _decode(workload):
    with TemporaryDirectory() as folder:
        output = Path(folder, "records.jsonl")
        with output.open("wb") as file:
            finished = timed(*WIREBOOK, "decode", workload.path, stdout=file)
        assert _line_count(output) == workload.count
    return finished


def _export(workload):
    with TemporaryDirectory() as folder:
        output = Path(folder, "records.jsonl")
        finished = timed(*WIREBOOK, "export", workload.path, "records", "-o", output)
        assert _line_count(output) == workload.count
    return finished


def _line_count(path):
    with path.open("rb") as file:
        return sum(1 for _ in file)


_HUGE = {
    "examples": (inputs.HUGE_EXAMPLES, inputs.SMALL_EXAMPLES),
    "model": (inputs.HUGE_MODEL, inputs.SMALL_MODEL),
    "checkpoint": (inputs.HUGE_CHECKPOINT, inputs.SMALL_CHECKPOINT),
}
_TENFOLD = {
    "log": (openings.log, inputs.TENFOLD_LOG, inputs.LOG, inputs.SMALL_LOG),
    "tf2-log": (openings.log, inputs.TENFOLD_TF2_LOG, inputs.TF2_LOG, inputs.SMALL_TF2_LOG),
    "examples": (openings.dataset, inputs.TENFOLD_EXAMPLES, inputs.EXAMPLES, inputs.SMALL_EXAMPLES),
    "images": (openings.dataset, inputs.TENFOLD_IMAGES, inputs.IMAGES, inputs.SMALL_IMAGES),
    "deep-model": (
        openings.model,
        inputs.TENFOLD_DEEP_MODEL,
        inputs.DEEP_MODEL,
        inputs.SMALL_MODEL,
    ),
    "heavy-model": (
        openings.model,
        inputs.TENFOLD_HEAVY_MODEL,
        inputs.HEAVY_MODEL,
        inputs.SMALL_MODEL,
    ),
}

ROWS = {
    **{f"huge-{kind}": partial(huge, *files) for kind, files in _HUGE.items()},
    "tree-latency": tree_latency,
    "cancel": cancel,
    "twenty-files": twenty_files,
    **{f"tenfold-{kind}": partial(tenfold, *how) for kind, how in _TENFOLD.items()},
    "tenfold-site": tenfold_site,
    "command-memory": command_memory,
    "command-shards": command_shards,
    "command-edit": command_edit,
    "page-weight": page_weight,
    **{f"whole-{kind}": partial(whole, *files) for kind, files in _HUGE.items()},
}
