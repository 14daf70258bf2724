"""The row for `compare`."""

import sys
from time import perf_counter

from bench import workloads
from bench.figures import MEGABYTES, SECONDS, Figure
from bench.inputs.changed_models import write_changed_model
from bench.processes import apart, timed
from bench.workloads import Workload

_MODELS = Workload("changed-model", 1, write_changed_model, (workloads.HEAVY_MODEL,))
_COMPARE = "import sys, wirebook; assert len(wirebook.compare(*sys.argv[1:])['tensors']) == 1"
_LOAD = "import sys, onnx; models = [onnx.load(path) for path in sys.argv[1:]]"


def compare_models(rig):
    """The first figure leaves starting and importing out of both sides; the second counts them."""
    paths = _MODELS.path / "old.onnx", _MODELS.path / "new.onnx"
    seconds, [tensor] = apart(_compare, *paths)
    assert (tensor["differing"], round(tensor["max_abs_error"], 3)) == (1, 1)
    yield Figure("compare", seconds, SECONDS, "onnx.load", rig.peer(apart, _load, *paths), 2)
    ours, theirs = (timed(sys.executable, "-c", code, *paths) for code in (_COMPARE, _LOAD))
    yield Figure("the whole process", ours.seconds, SECONDS, "onnx.load", theirs.seconds, 2)
    yield Figure("peak memory", ours.peak_bytes, MEGABYTES, must=300e6)


def _compare(old, new):
    import wirebook

    wirebook.compare(*[workloads.SMALL_MODEL.path] * 2)
    start = perf_counter()
    tensors = wirebook.compare(old, new)["tensors"]
    return perf_counter() - start, tensors


def _load(*paths):
    import onnx

    start = perf_counter()
    models = list(map(onnx.load, paths))
    seconds = perf_counter() - start
    assert all(model.graph.initializer for model in models)
    return seconds


ROWS = {"compare-models": compare_models}
