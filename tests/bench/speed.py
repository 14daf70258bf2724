"""The rows that set Wirebook beside another tool. A row yields the figures of one run."""

from functools import partial

from bench import browser_peers, builds, native_peers, openings, profiling, workloads
from bench.figures import MEGABYTES, PERCENT, SECONDS, Figure
from bench.inputs.profiles import PPROF
from bench.link import slow_link
from bench.processes import WIREBOOK, apart, timed
from support.probe import ProbedExplorer
from support.shared import CORPUS

_SAMPLE = ("frozen-graph", "tf-graphdef")
"""The first that the explorer offers, and its format."""


class MissingInputError(Exception):
    """A row cannot run on this machine."""


def log(workload, small, must, aim, rig):
    ours = openings.log(rig, workload, small)
    rust = rig.peer(native_peers.rust_loader, workload)
    accumulator = rig.peer(apart, native_peers.event_accumulator, workload)
    yield Figure("every point charted", ours.seconds, SECONDS, "Rust loader", rust, must, aim)
    if accumulator:
        yield Figure("the same", ours.seconds, SECONDS, "EventAccumulator", accumulator)
    yield from _besides(ours)


def dataset(workload, small, must, aim, rig):
    ours = openings.dataset(rig, workload, small)
    theirs = rig.peer(apart, native_peers.record_dataset, workload)
    yield Figure("spec and ranges", ours.seconds, SECONDS, "TFRecordDataset", theirs, must, aim)
    yield from _besides(ours)


def deep_model(rig):
    yield from _model(rig, workloads.DEEP_MODEL, must=0.1, aim=0.03, most_read=None)


def heavy_model(rig):
    yield from _model(rig, workloads.HEAVY_MODEL, must=0.5, aim=0.2, most_read=0.03)


def real_graph(name, small_name, selector, count, netron_nodes, rig):
    path, small = CORPUS / name, CORPUS / small_name
    if not path.exists():
        raise MissingInputError(f"{path} is absent. WIREBOOK_SHARED says where the corpus is.")
    ours = openings.real_graph(rig, path, small, selector, count)
    theirs = rig.peer(browser_peers.netron, rig, path, small, netron_nodes)
    yield from _graph(ours, theirs, must=1, aim=0.5)


def cold_start(rig):
    yield from _first_view(rig, rig.host, must=1.4, aim=1.1)


def first_visit(rig):
    with slow_link(rig.site) as host:
        yield from _first_view(rig, host, must=1.15, aim=1)


def site(rig):
    tree = workloads.SCHEMAS
    from_files = builds.wirebook(rig, tree, "protos").seconds
    theirs = rig.peer(builds.sabledocs, tree)
    from_set = builds.wirebook(rig, tree, "descriptor.pb").seconds
    yield Figure("from .proto files", from_files, SECONDS, "sabledocs", theirs, 1, 0.5)
    yield Figure("from the descriptor set", from_set, SECONDS, "sabledocs", theirs, 1, 0.5)


def resolve(_rig):
    decode = (*WIREBOOK, "decode", workloads.PROFILE.path, "--schemas", PPROF)
    plain, resolved = timed(*decode), timed(*decode, "--resolve")
    assert resolved.output.count("package.function") > workloads.PROFILE.count
    yield Figure(
        "a million references", resolved.seconds, SECONDS, "plain decode", plain.seconds, 2
    )


def seconds_to_first_view(rig, host):
    """From navigation, in a new profile."""
    sample, format_id = _SAMPLE
    with rig.page() as page:
        explorer = ProbedExplorer(page)
        page.goto(f"{host.url}explorer/#sample={sample}")
        seconds = page.evaluate("probe.firstView")
        assert (explorer.state, explorer.format) == ("ready", format_id)
        if rig.profile_lines:
            profiling.print_requests(page)
    return seconds


def _first_view(rig, host, must, aim):
    ours = seconds_to_first_view(rig, host)
    theirs = rig.peer(browser_peers.bare_pyodide, rig, host)
    yield Figure("first view", ours, SECONDS, "bare Pyodide", theirs, must, aim)


def _model(rig, workload, must, aim, most_read):
    small = workloads.SMALL_MODEL
    ours = openings.model(rig, workload, small)
    theirs = rig.peer(browser_peers.netron, rig, workload.path, small.path, workload.count)
    yield from _graph(ours, theirs, must, aim)
    yield Figure("share of the file read", ours.bytes_read / workload.size, PERCENT, must=most_read)


def _graph(ours, theirs, must, aim):
    yield Figure("graph drawn", ours.seconds, SECONDS, "Netron", theirs, must, aim)
    yield Figure("every field checked", ours.settled)
    yield from _besides(ours)


def _besides(opening):
    yield Figure("first view", opening.first_view)
    yield Figure("heap", opening.heap_bytes, MEGABYTES)


_DENSENET = ("onnx-model/light_densenet121.onnx", "onnx-model/cnn_mnist_pytorch.onnx")
_LSTM = ("graphdef/lstm/frozen.pb", "graphdef/MNIST.pb")

ROWS = {
    "log": partial(log, workloads.LOG, workloads.SMALL_LOG, 1, 0.7),
    "tf2-log": partial(log, workloads.TF2_LOG, workloads.SMALL_TF2_LOG, 1.5, 1),
    "examples": partial(dataset, workloads.EXAMPLES, workloads.SMALL_EXAMPLES, 0.35, 0.2),
    "images": partial(dataset, workloads.IMAGES, workloads.SMALL_IMAGES, 3, 1.5),
    "deep-model": deep_model,
    "heavy-model": heavy_model,
    "densenet": partial(real_graph, *_DENSENET, ".graph-operation", 668, 668),
    "lstm": partial(real_graph, *_LSTM, ".graph-scope", 1, 400),
    "cold-start": cold_start,
    "first-visit": first_visit,
    "site": site,
    "resolve": resolve,
}
