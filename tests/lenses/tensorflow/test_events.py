"""What the lens makes of each way that a log can be written."""

import gzip
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams import summary_v2 as hparams

from support.command_line import inspect, run
from support.documents import analysed, encode, tab, texts
from support.events import (
    EPOCH,
    NAME,
    curve,
    event,
    log,
    png,
    points,
    read,
    simple,
    tensor,
    views,
    wav,
    write_runs,
)
from support.sessions import Page
from support.wire import sized, varint
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.framing import records
from wirebook_explorer.lenses.tensorflow.events import collector
from wirebook_explorer.lenses.tensorflow.events.keras import Layers, keras_view
from wirebook_explorer.lenses.tensorflow.events.log import Kind


def items(section, value):
    return views(read(log(event(0, value))))[section, value.tag].at()["exhibits"]


def test_every_encoding_of_a_scalar_joins_one_series():
    packed = tensor("loss", 0.0)
    packed.tensor.ClearField("float_val")
    empty = Summary.Value.FromString(packed.SerializeToString())
    packed.tensor.tensor_content = np.float32(2.5).tobytes()
    values = [
        simple("loss", 0.0),
        tensor("loss", 1.5, "scalars"),
        packed,
        tensor("loss", 0.1, dtype="float64"),
        tensor("loss", -4, dtype="int64"),
        tensor("loss", 0.25, dtype="float16"),
        tensor("loss", [[7.0]]),
        empty,
    ]
    document = read(log(*(event(step, value) for step, value in enumerate(values))))
    assert points(document, "step", "value") == list(enumerate([0, 1.5, 2.5, 0.1, -4, 0.25, 7, 0]))
    assert list(views(document)) == [("Scalars", "loss")]
    assert document.problems == []


def test_metadata_is_remembered_for_its_own_run_across_files():
    document = read(
        {
            "a/x.tfevents.1": log(event(0, tensor("t", 1.0, "scalars"))),
            "a/x.tfevents.2": log(event(1, tensor("t", 2.0)), event(2, tensor("t", 3.0, "text"))),
            "a/b/x.tfevents.1": log(event(0, tensor("t", 9.0))),
            "c/x.tfevents.1.profile-empty": log(),
            "x.tfevents.1": log(event(5, simple("t", 4.0))),
        }
    )
    assert document.summary()["runs"] == [".", "a", "a/b"]
    wanted = [(".", 5, 4), ("a", 0, 1), ("a", 1, 2), ("a", 2, 3)]
    assert points(document, "run", "step", "value") == wanted
    assert views(document)["Scalars", "t"].place("a", 1).file == "a/x.tfevents.2"


def test_a_tensor_that_is_not_one_number_is_no_scalar():
    odd = [
        tensor("a", [1.0, 2.0], "scalars"),
        tensor("b", "1", "scalars"),
        tensor("c", 1.0, "mesh"),
    ]
    assert read(log(event(0, *odd))).summary()["tags"] == {}


def test_a_point_leads_to_its_own_value_among_several_in_a_compressed_log():
    wanted = simple("a", 3.0)
    data = log(event(0, simple("a", 1.0), simple("b", 2.0), wanted))
    place = views(read(gzip.compress(data)))["Scalars", "a"].place(".", 1)
    assert data[place.start : place.end] == sized(1, wanted.SerializeToString())


def test_restarts_and_nans_are_counted_and_no_point_is_dropped(monkeypatch):
    monkeypatch.setattr(records, "BATCH_BYTES", 100)
    steps = [0, 1, 2, 2, 1, 2, 0]
    both = [event(s, simple("a", s or math.nan), simple("b", 1)) for s in steps]
    document = read(log(*both))
    summary = document.summary()
    assert (summary["points"], summary["restarts"], summary["non_finite"]) == (14, 2, 2)
    assert [step for tag, step in points(document, "tag", "step") if tag == "a"] == steps


def test_each_session_start_after_the_first_is_a_restart():
    start = [
        Event(wall_time=EPOCH, step=s, session_log={"status": SessionLog.START}) for s in (0, 2)
    ]
    before, after = curve("a", [1, 2]), curve("a", [3, 4], [2, 3])
    document = read(log(start[0], *before, start[1], *after))
    assert document.summary()["restarts"] == 1
    assert finish(views(document)["Scalars", "a"].chart(100))["lines"][0]["restarts"] == [2]


def test_damage_inside_a_checksummed_record_is_located_and_the_rest_survives():
    sound = event(1, simple("a", 1.0)).SerializeToString()
    data = log(sound, event(2, simple("a", 2.0), simple("a", 3.0)).SerializeToString()[:-2], sound)
    document = read(data)
    assert points(document, "value") == [(1,), (2,), (1,)]
    assert [(p.severity, p.path) for p in document.problems] == [("error", "[2].summary")]


def test_a_field_from_a_newer_release_is_a_warning():
    document = read(log(*(e.SerializeToString() + varint(99, 1) for e in curve("a", [1, 2]))))
    assert points(document, "value") == [(1,), (2,)]
    assert [(p.severity, p.code) for p in document.problems] == [("warning", "unknown-field")]


def test_too_many_tags(monkeypatch):
    monkeypatch.setattr(collector, "MAX_TRACKS", 2)
    document = read(log(event(0, *(simple(tag, 1) for tag in "abc"))))
    assert document.summary()["points"] == 2
    assert [problem.code for problem in document.problems] == ["limit"]


def test_images_in_both_encodings():
    one, two = png(3, 2), png(3, 2, "blue")
    old = Summary.Value(tag="i", image={"width": 3, "height": 2, "encoded_image_string": one})
    assert [(i.data, i.mime, i.text) for i in items("Images", old)] == [(one, "image/png", "3 × 2")]
    new = items("Images", tensor("i", [b"3", b"2", one, two], "images"))
    assert [(i.data, i.text) for i in new] == [(one, "3 × 2"), (two, "3 × 2")]


def test_an_image_that_is_markup_is_never_passed_on():
    (item,) = items("Images", tensor("i", [b"1", b"1", b"<svg onload='x'/>"], "images"))
    assert (item.kind, item.data) == ("note", b"")


def test_audio_in_both_encodings():
    clip = wav(0.01)
    old = Summary.Value(tag="s", audio={"encoded_audio_string": clip, "content_type": "text/html"})
    assert [(i.data, i.mime) for i in items("Audio", old)] == [(clip, "audio/wav")]
    new = items("Audio", tensor("s", [[clip, b"one"], [clip, b"two"]], "audio"))
    assert [(i.data, i.text) for i in new] == [(clip, "one"), (clip, "two")]


def test_text_and_tables():
    assert [i.text for i in items("Text", tensor("t", b"caf\xc3\xa9 \xff", "text"))] == [
        "café \\xff"
    ]
    (table,) = items("Text", tensor("t", [["a", "b"], ["c", "d"]], "text"))
    assert table.rows == [["a", "b"], ["c", "d"]]


def test_a_shape_of_a_trillion_strings_is_refused():
    value = tensor("t", ["a"], "text")
    value.tensor.tensor_shape.dim[0].size = 10**12
    (item,) = items("Text", value)
    assert item.kind == "note"
    assert "more than 1,024" in item.text


def test_hyperparameters_are_set_beside_each_trials_last_metrics():
    def trial(**values):
        return log(Event(wall_time=EPOCH, summary={"value": declared(values)}))

    def declared(values):
        return [
            Summary.Value.FromString(v.SerializeToString())
            for v in hparams.hparams_pb(values).value
        ]

    document = read(
        {
            f"a/{NAME}": trial(rate=0.5, depth=2),
            f"a/validation/{NAME}": log(*curve("loss", [9, 0.25])),
            f"b/{NAME}": trial(rate=0.1, kind="adam", amp=True),
        }
    )
    assert document.summary()["hyperparameters"] == {
        "a": {"depth": 2, "rate": 0.5},
        "b": {"amp": True, "kind": "adam", "rate": 0.1},
    }
    table = tab(document, "Hyperparameters")
    titles = ["Run", "amp", "depth", "kind", "rate", "validation/loss"]
    assert [column.title for column in table.columns] == titles
    assert texts(table) == [["a", "", "2", "", "0.5", "0.25"], ["b", "True", "", "adam", "0.1", ""]]


GRAPH = encode("tensorflow.GraphDef", 'node { name: "x" op: "Placeholder" }')
TRACE = RunMetadata(
    function_graphs=[{"pre_optimization_graph": {"node": [{"name": "x", "op": "A"}]}}]
)


@pytest.mark.parametrize(
    "holder",
    [
        Event(wall_time=EPOCH, graph_def=GRAPH),
        Event(wall_time=EPOCH, meta_graph_def=sized(2, GRAPH)),
        event(0, tensor("f", TRACE.SerializeToString(), "graph_run_metadata_graph")),
    ],
    ids=["graph_def", "meta_graph_def", "trace"],
)
def test_an_embedded_graph_gets_a_tab(holder):
    document = read(log(holder))
    assert document.summary()["has_graph"]
    assert finish(tab(document, "Graph").make()).kind == "graph"


@pytest.mark.parametrize(
    "inbound",
    [
        [[["in", 0, 0, {}], ["dense", 0, 0, {}]]],
        [{"args": [[{"config": {"keras_history": [name, 0, 0]}} for name in ("in", "dense")]]}],
    ],
    ids=["Keras 2", "Keras 3"],
)
def test_keras_layers_are_joined(inbound):
    layers = [
        {"class_name": "InputLayer", "config": {"name": "in", "batch_shape": [None, 3]}},
        {"class_name": "Dense", "config": {"name": "dense"}},
        {"class_name": "Add", "name": "sum", "inbound_nodes": inbound},
    ]
    graph = Layers({"config": {"layers": layers}}, None)
    assert (graph.names, graph.sources) == (["in", "dense", "sum"], [[], [0], [0, 1]])
    assert graph.value_label(0) == "[?, 3]"


@pytest.mark.parametrize("text", ["[" * 100_000, "{", "7", json.dumps({"config": {"layers": 1}})])
def test_a_keras_model_that_cannot_be_drawn_is_shown_as_text(text):
    only = read(log(event(0, tensor("keras", text, "graph_keras_model")))).lens.log.runs["."]
    assert keras_view(only.value(only.of_kind(Kind.KERAS_MODEL)[0], 0)).text == text


def test_the_events_table_spans_runs_and_a_plain_log_has_no_other_tab():
    document = read(
        {f"a/{NAME}": log(), f"b/{NAME}": log(event(3, simple("x", 0.1), simple("y", 2)))}
    )
    assert [later.title for later in document.lens.tabs()] == ["Events"]
    assert texts(tab(document, "Events"))[1:] == [
        ["b", "0", "2023-11-14 22:13:20.000", "file_version", "brain.Event:2"],
        ["b", "3", "2023-11-14 22:13:23.000", "summary", "x = 0.1, y = 2"],
    ]


def test_export_from_the_command_line(tmp_path):
    write_runs(tmp_path / "logs", train=curve("loss", [0.5, -2]))
    assert run("export", tmp_path / "logs", "scalars", "-o", tmp_path / "out.csv").exit_code == 0
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "run,tag,step,wall_time,value",
        "train,loss,0,1700000000.0,0.5",
        "train,loss,1,1700000001.0,-2.0",
    ]


def test_the_first_screen_needs_no_numpy(tmp_path):
    (tmp_path / NAME).write_bytes(log(*curve("a", [1])))
    script = (
        "import sys, wirebook.schema, wirebook.api.storage.opening as o\n"
        "import wirebook_explorer.core.jobs as j\n"
        "from wirebook_explorer.identify.request import Request\n"
        "contents = o.open_contents(sys.argv[1], wirebook.schema.load())\n"
        "lens = j.finish(contents.open(Request())).lens\n"
        "j.finish(lens.overview()).contents(), lens.tabs()\n"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / NAME]).returncode == 0


def test_a_lone_event_opens_without_charts():
    page = Page(event(1, simple("a", 1)).SerializeToString(), "tensorflow.Event")
    assert page.call(page.document, "analyse")["problems"] == []
    assert "board" not in {view["kind"] for view in page.visit(page.document["tabs"])}


@pytest.mark.parametrize(
    ("name", "status", "count", "restarts"),
    [
        ("renamed-log.bin", 0, 20, 0),
        ("events.out.tfevents.1.zero-hole", 1, 20, 0),
        ("events.out.tfevents.2.still-writing", 0, 20, 0),
        ("events.out.tfevents.3.resumed", 0, 30, 1),
    ],
)
def test_awkward_logs_keep_every_point(awkward, name, status, count, restarts):
    exit_code, report = inspect(awkward / name)
    assert (exit_code, report["format"], report["records"]) == (status, "tf-events", count + 1)
    assert (report["summary"]["points"], report["summary"]["restarts"]) == (count, restarts)
    assert {step for (step,) in points(analysed(awkward / name), "step")} == set(range(20))


@pytest.mark.parametrize(
    ("damage", "severity", "lost"),
    [
        (lambda data, at: data[:at] + bytes(512) + data[at:], "error", []),
        (lambda data, at: data[: at + 20] + b"\x99" + data[at + 21 :], "error", [5]),
        (lambda data, at: data[: at + 20], "warning", [5, 6, 7]),
    ],
    ids=["zeros", "flipped byte", "still being written"],
)
def test_points_on_both_sides_of_damage_survive(damage, severity, lost):
    events = curve("loss", range(8))
    at = len(log(*events[:5]))
    document = read(damage(log(*events), at))
    assert points(document, "step") == [(step,) for step in range(8) if step not in lost]
    assert [(p.severity, p.offset) for p in document.problems] == [(severity, at)]
