"""What the snapshot, the rehearsal and the read prediction each save: the same work without it.

One that saves under a tenth is not worth its code.
"""

import json
from contextlib import contextmanager
from functools import partial

from bench import openings, speed, workloads
from bench.figures import SECONDS, Figure
from bench.inputs.models import write_heavy_model
from bench.link import slow_link

_MOST_TIME_LEFT = 0.9
_MANY_WEIGHTS = workloads.made("many-weights.onnx", write_heavy_model, 400, 350)
_PARSER_IS_IMPORTED = "collector.freeze();"


def snapshot(rig):
    def first_views():
        with slow_link(rig.site) as slow:
            return [speed.seconds_to_first_view(rig, host) for host in (rig.host, slow)]

    near, far = first_views()
    with _edited(rig, "manifest-*.json", _without_snapshot):
        near_without, far_without = first_views()
    yield Figure("first view", near, SECONDS, "without", near_without, _MOST_TIME_LEFT)
    yield Figure("the same at 20 Mbit/s", far, SECONDS, "without", far_without)


def drawn_without(python, workload, rig):
    """`python` is run in the worker to switch the thing off."""

    def switched_off(script):
        assert _PARSER_IS_IMPORTED in script
        return script.replace(
            _PARSER_IS_IMPORTED, f"pyodide.runPython({json.dumps(python)}); {_PARSER_IS_IMPORTED}"
        )

    ours = openings.model(rig, workload, workloads.SMALL_MODEL).seconds
    with _edited(rig, "explorer-*/runtime/worker.js", switched_off):
        without = openings.model(rig, workload, workloads.SMALL_MODEL).seconds
    yield Figure("graph drawn", ours, SECONDS, "without", without, _MOST_TIME_LEFT)


@contextmanager
def _edited(rig, pattern, edit):
    [path] = rig.site.glob(f"assets/{pattern}")
    before = path.read_text(encoding="utf-8")
    path.write_text(edit(before), encoding="utf-8")
    try:
        yield
    finally:
        path.write_text(before, encoding="utf-8")


def _without_snapshot(text):
    """The manifest of a site that was built without Node.js."""
    manifest = json.loads(text) | {"snapshot": None}
    for name in [n for n in manifest["onDemand"] if n == "wirebook_explorer" or ".lenses." in n]:
        manifest["wheels"][name] = manifest["onDemand"].pop(name)
    return json.dumps(manifest)


_NO_REHEARSAL = "from wirebook_explorer.browser import rehearsal; rehearsal._SECONDS = 0"
_NO_PREDICTION = "from wirebook_explorer.browser.hops import Hops; Hops.after = lambda *_: []"

ROWS = {
    "snapshot": snapshot,
    "rehearsal": partial(drawn_without, _NO_REHEARSAL, workloads.DEEP_MODEL),
    "prediction": partial(drawn_without, _NO_PREDICTION, _MANY_WEIGHTS),
}
