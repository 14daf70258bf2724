"""The rows for data sets of other shapes: wide, sparse, long, or in very many files."""

import csv
import io
import json
import re
from contextlib import redirect_stdout, suppress
from functools import partial
from statistics import median
from time import perf_counter

from playwright.sync_api import expect

from bench import native_peers, openings, workloads
from bench.figures import SECONDS, Figure
from bench.inputs.shapes import write_runs, write_sequences, write_small_shards, write_wide
from bench.processes import WIREBOOK, apart, timed
from bench.workloads import made
from support.shell import panel

_FIRST_VIEWS = 3
"""Of each size in one run: they take a few frames each, so one alone is mostly chance."""


def inspect(workload, features, must, aim, rig):
    """Neither side's time counts starting and importing. The second figure does count them."""
    ours = _inspect(workload, features)["seconds"]
    theirs = rig.peer(apart, native_peers.record_dataset, workload)
    whole = timed(*WIREBOOK, "inspect", workload.path, "--json")
    assert json.loads(whole.output)["records"] == workload.count
    yield Figure("spec and ranges", ours, SECONDS, "TFRecordDataset", theirs, must, aim)
    yield Figure("the whole command", whole.seconds)


def tenfold_features(_rig):
    """Neither time counts starting and importing, which would flatter the ratio."""
    once, more = (_inspect(_WIDE[width], width + 1)["seconds"] for width in (500, 5000))
    yield Figure("inspect 5,000 features", more, SECONDS, "500", once, 12, 10)


def tenfold_steps(_rig):
    """Neither time counts starting and importing, which would flatter the ratio."""
    seconds = []
    for steps, workload in _SEQUENCES.items():
        found = _inspect(workload, 1)
        lists = found["summary"]["feature_lists"].values()
        assert [facts["steps"] for facts in lists] == [[steps, steps]] * 3
        seconds.append(found["seconds"])
    yield Figure("inspect 3,000 steps", seconds[1], SECONDS, "300", seconds[0], 12, 10)


def first_view(workload, small, total, rig):
    """A folder beside one of its files. `total` is what the page says once all is read."""
    one = next(path for path in sorted(workload.path.rglob("*")) if path.is_file())
    views = {one: [], workload.path: []}
    for _ in range(_FIRST_VIEWS):
        for path, times in views.items():
            with rig.explorer(small.path) as explorer:
                with rig.profiled(explorer):
                    times.append(explorer.choose(path).seconds_to("first_view"))
                if path.is_dir() and len(times) == _FIRST_VIEWS:
                    settled = explorer.seconds_to("settled")
                    openings.assert_whole_and_sound(explorer)
                    expect(panel(explorer)).to_contain_text(re.compile(total))
    alone, all_of_them = map(median, views.values())
    yield Figure("first view", all_of_them, SECONDS, "one file", alone, 3, 1.5)
    yield Figure("all background work", settled)


def examples_csv(rig):
    """From pressing the button, once the analysis is done, until the download begins."""
    workload = workloads.EXAMPLES
    with rig.explorer(workloads.SMALL_EXAMPLES.path) as explorer:
        analysis = explorer.choose(workload.path).seconds_to("settled")
        with rig.profiled(explorer), explorer.page.expect_download(timeout=0) as download:
            seconds = explorer.page.evaluate("probe.save('Save as CSV')")
        with download.value.path().open(newline="") as file:
            rows = list(csv.DictReader(file))
    assert [int(row["id"]) for row in rows] == list(range(workload.count))
    assert all(len(row) == 10 and all(row.values()) for row in rows)
    yield Figure("every record saved", seconds, SECONDS, "the analysis", analysis, 4, 2)


def _inspect(workload, features):
    """What the command prints, and its `seconds`, once that is seen to cover every record."""
    found = apart(_inspect_when_warm, workload.path, workloads.SMALL_EXAMPLES.path)
    spec, count = found["summary"]["features"], workload.count
    assert (found["records"], found["problems"], len(spec)) == (count, [], features)
    assert (spec["id"]["records"], spec["id"]["range"]) == (count, [0, count - 1])
    return found


def _inspect_when_warm(path, small_path):
    """A small file goes first, as a record does for the peer, so that all is imported."""
    from wirebook.cli import main

    for one in (small_path, path):
        with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
            start = perf_counter()
            main(["inspect", str(one), "--json"])
        seconds = perf_counter() - start
    return json.loads(output.getvalue()) | {"seconds": seconds}


_WIDE = {n: made(f"wide-{n}.tfrecord", write_wide, 600, n, n) for n in (500, 3000, 5000)}
_SPARSE = made("sparse.tfrecord", write_wide, 60_000, 10_000, 30)
_SEQUENCES = {n: made(f"steps-{n}.tfrecord", write_sequences, 300, n) for n in (300, 3000)}
_SMALL_SHARDS = made("small-shards", write_small_shards, 60_000, 600)
_MANY_SHARDS = made("many-shards", write_small_shards, 102_400, 1024)
_MANY_RUNS = made("many-runs", write_runs, 1000, 200)

ROWS = {
    "wide": partial(inspect, _WIDE[3000], 3001, 2, 0.5),
    "sparse": partial(inspect, _SPARSE, 10_001, 2, 0.5),
    "more-features": tenfold_features,
    "more-steps": tenfold_steps,
    "small-shards": partial(inspect, _SMALL_SHARDS, 10, 2, 1),
    "many-shards": partial(
        first_view, _MANY_SHARDS, workloads.SMALL_EXAMPLES, "102,400 records in 1,024 shards"
    ),
    "many-runs": partial(
        first_view, _MANY_RUNS, workloads.SMALL_LOG, "1,000 runs.*200,000 scalar points"
    ),
    "examples-csv": examples_csv,
}
