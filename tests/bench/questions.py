"""The rows for `query`, `stats` and the explorer's filter. Peers' answers must equal ours."""

import json
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import expect

from bench import native_peers, openings, workloads
from bench.figures import MEGABYTES, SECONDS, Figure
from bench.inputs.orders import order_class, write_more_orders, write_orders
from bench.processes import WIREBOOK, apart, timed
from bench.workloads import Workload
from support.shell import panel

_SMALL_ORDERS = Workload("small-orders", 1000, write_orders, (1000,))
_ORDERS = Workload("orders", 200_000, write_orders, (200_000,))
_TENFOLD_ORDERS = Workload("tenfold-orders", 2_000_000, write_more_orders, (_ORDERS, 10))

_LABEL = "label == 3"
_TOTAL = ("--where", "total > 500", "--select", "id")
_TIME_A_SEARCH = """async (query) => {
  const box = document.querySelector("[aria-label='Search the table']");
  const tally = box.closest(".table").querySelector(".table-tally");
  const start = performance.now();
  box.value = query;
  box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  const isNarrowed = () => /^([\\d,]+) of (?!\\1 )/.test(tally.textContent);
  while (!isNarrowed()) await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def filter_examples(rig):
    """Every matching record is printed whole. Neither side's time counts starting and importing."""
    small, large = (("query", each.path, "--where", _LABEL) for each in _EXAMPLES)
    seconds, output = apart(_when_warm, small, large)
    ids = [json.loads(line)["id"] for line in output.splitlines()]
    yield _beside_the_loop(rig, "filter, and print", seconds, 0.25)
    if found := rig.peer(apart, _filter_with_tensorflow, workloads.EXAMPLES):
        assert ids == found[1]
        yield Figure("the same", seconds, SECONDS, "a loop that only filters", found[0])
    yield Figure("the whole command", timed(*WIREBOOK, *large).seconds)


def filter_in_the_browser(rig):
    """From Enter, once the analysis is done, until the matches are counted and drawn."""
    with rig.explorer(workloads.SMALL_EXAMPLES.path) as explorer:
        explorer.choose(workloads.EXAMPLES.path).seconds_to("settled")
        with rig.profiled(explorer):
            seconds = explorer.page.evaluate(_TIME_A_SEARCH, _LABEL)
        native = timed(*WIREBOOK, "query", workloads.EXAMPLES.path, "--where", _LABEL).output
        expect(panel(explorer)).to_contain_text(f"{len(native.splitlines()):,} of 200,000 records")
        openings.assert_whole_and_sound(explorer)
        heap_bytes = explorer.heap_bytes
    yield _beside_the_loop(rig, "filter", seconds, 0.5)
    yield Figure("heap", heap_bytes, MEGABYTES)


def stats_of_examples(rig):
    """Neither side's time counts starting and importing."""
    small, large = (("stats", each.path, "--json") for each in _EXAMPLES)
    seconds, output = apart(_when_warm, small, large)
    columns, count = json.loads(output)["columns"], workloads.EXAMPLES.count
    assert (len(columns), columns["id"]["count"], columns["id"]["max"]) == (10, count, count - 1)
    yield _beside_the_loop(rig, "statistics and duplicates", seconds, 0.5)
    yield Figure("the whole command", timed(*WIREBOOK, *large).seconds)


def filter_orders(rig):
    """Neither side's time counts starting and importing."""
    small, large = (("query", *_reading(each), *_TOTAL) for each in (_SMALL_ORDERS, _ORDERS))
    seconds, output = apart(_when_warm, small, large)
    theirs, ids = rig.peer(apart, _filter_with_the_official_parser, _ORDERS.path) or (None, None)
    assert ids in (None, [json.loads(line)["id"] for line in output.splitlines()])
    yield Figure("filter", seconds, SECONDS, "the official parser", theirs, 1)
    yield Figure("the whole command", timed(*WIREBOOK, *large).seconds)


def tenfold_memory(command, inputs, options, _rig):
    once, tenfold = (timed(*WIREBOOK, command, *each(), *options) for each in inputs)
    yield Figure("peak memory", tenfold.peak_bytes, MEGABYTES, "a tenth", once.peak_bytes, 1.25)
    yield Figure("the whole command", tenfold.seconds, SECONDS, "a tenth", once.seconds, 10)


def _beside_the_loop(rig, label, seconds, must):
    theirs = rig.peer(apart, native_peers.record_dataset, workloads.EXAMPLES)
    return Figure(label, seconds, SECONDS, "TFRecordDataset", theirs, must)


def _reading(orders):
    return orders.path / "orders.bin", "--schemas", orders.path / "shop.protoset"


def _when_warm(*commands):
    """The last command's seconds and output. A small one goes first, so that all is imported."""
    from wirebook.cli import main

    with TemporaryDirectory() as folder:
        output = Path(folder, "output")
        for command in commands:
            with output.open("w") as file, redirect_stdout(file), suppress(SystemExit):
                start = perf_counter()
                main(list(map(str, command)))
            seconds = perf_counter() - start
        return seconds, output.read_text()


def _filter_with_tensorflow(workload):
    """It looks at one feature, and prints nothing."""
    import tensorflow as tf

    path, parse = str(workload.path), tf.train.Example.FromString
    next(tf.data.TFRecordDataset(path).batch(1).as_numpy_iterator())
    start, ids = perf_counter(), []
    for batch in tf.data.TFRecordDataset(path).batch(256).as_numpy_iterator():
        for record in batch:
            features = parse(record).features.feature
            if features["label"].int64_list.value[0] == 3:
                ids.append(features["id"].int64_list.value[0])
    return perf_counter() - start, ids


def _filter_with_the_official_parser(folder):
    """With the library's own reader of delimited streams."""
    from google.protobuf.proto import parse_length_prefixed

    type = order_class(folder)
    start, ids = perf_counter(), []
    with (folder / "orders.bin").open("rb") as file:
        while (order := parse_length_prefixed(type, file)) is not None:
            if order.total > 500:
                ids.append(order.id)
    return perf_counter() - start, ids


_EXAMPLES = (workloads.SMALL_EXAMPLES, workloads.EXAMPLES)
_MORE_EXAMPLES = [lambda: [workloads.EXAMPLES.path], lambda: [workloads.TENFOLD_EXAMPLES.path]]
_MORE_ORDERS = [partial(_reading, _ORDERS), partial(_reading, _TENFOLD_ORDERS)]

ROWS = {
    "filter": filter_examples,
    "filter-browser": filter_in_the_browser,
    "stats": stats_of_examples,
    "filter-orders": filter_orders,
    "more-filter": partial(tenfold_memory, "query", _MORE_EXAMPLES, ["--where", _LABEL]),
    "more-stats": partial(tenfold_memory, "stats", _MORE_EXAMPLES, []),
    "more-orders": partial(tenfold_memory, "query", _MORE_ORDERS, _TOTAL),
}
