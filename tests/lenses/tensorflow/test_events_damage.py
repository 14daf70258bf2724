"""Events that pass their checksums and yet are corrupt, as a faulty writer would leave them."""

import json
from random import Random

import numpy as np
import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboardX.summary import histogram, hparams

from support.events import EPOCH, event, log, png, points, read, simple, tensor, views, wav
from support.sessions import Page
from support.wire import sized
from wirebook_explorer.core.jobs import finish

MODEL = {"config": {"layers": [{"class_name": "Dense", "config": {"name": "d"}}]}}


def one_of_each_kind():
    values = [
        tensor("half", 0.5, "scalars", "float16"),
        tensor("buckets", [[0, 1, 2], [1, 2, 3]], "histograms", "float64"),
        tensor("picture", [b"1", b"1", png(1, 1)[:12]], "images"),
        tensor("sound", [[wav(0)[:12], b"label"]], "audio"),
        tensor("words", [["a", "b"]], "text"),
        tensor("keras", json.dumps(MODEL), "graph_keras_model"),
    ]
    summaries = [*hparams({"rate": 0.1, "kind": "a"}, {"loss": 0}), histogram("h", np.arange(3), 2)]
    return [
        *(event(1, value).SerializeToString() for value in values),
        *(sized(5, summary.SerializeToString()) for summary in summaries),
        Event(
            wall_time=EPOCH, graph_def=sized(1, sized(1, "x"), sized(2, "Abs"))
        ).SerializeToString(),
    ]


def corrupted(payload, random):
    at = random.randrange(len(payload))
    changed = random.choice([b"", b"\0", b"\x7f", b"\xff", random.randbytes(1)])
    return payload[:at] + changed + payload[at + 1 :]


@pytest.mark.parametrize("seed", range(20))
def test_every_view_opens_and_the_sound_event_survives(seed):
    random = Random(seed)
    damaged = [corrupted(payload, random) for payload in one_of_each_kind()]
    data = log(*damaged, event(7, simple("loss", 0.25)))
    document = read(data, "tf-events")
    assert ("loss", 7, 0.25) in points(document, "tag", "step", "value")
    json.dumps(document.summary(), allow_nan=False)
    for view in views(document).values():
        if view.kind == "histograms":
            assert finish(view.chart())["count"] == view.table().count
        if view.kind != "series":
            assert view.table().row(0).place.end <= len(data)
    page = Page(data, "tf-events")
    tabs = page.call(page.document, "analyse")["tabs"]
    assert "table" in {view["kind"] for view in page.visit(tabs)}
    assert len(page.rows(page.tree)) > len(damaged)
