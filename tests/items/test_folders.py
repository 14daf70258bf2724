"""A folder is a list of items, and the one that is read is the one that its own tool would take."""

import json

import numpy as np
import pytest
from onnx import helper, numpy_helper, save_model

import wirebook
from support.checkpoints import written
from support.command_line import inspect, run
from support.events import curve, log
from support.examples import example, tfrecord
from support.graphs import graph_bytes
from support.models import onnx_model
from support.protos import write

LOG = "events.out.tfevents.1.host"


def checkpoint(prefix, value):
    files = written(v=f"dtype: DT_FLOAT tensor_shape {{}} float_val: {value}")
    return {prefix + suffix: data for suffix, data in files.items()}


def shard(*ids):
    return tfrecord(example(id=id) for id in ids)


def ids(*arguments):
    result = run("decode", *arguments)
    features = [json.loads(line)["features"]["feature"] for line in result.stdout.splitlines()]
    return [int(each["id"]["int64List"]["value"][0]) for each in features], result


@pytest.mark.parametrize("path", ["ckpt-9", "/on/another/machine/ckpt-9", r"C:\\runs\\ckpt-9"])
def test_the_state_file_chooses_the_checkpoint(tmp_path, path):
    files = checkpoint("ckpt-1", 1) | checkpoint("ckpt-9", 9) | checkpoint("ckpt-10", 10)
    write(tmp_path, files | {"checkpoint": f'model_checkpoint_path: "{path}"\n'})
    assert wirebook.open(tmp_path).tensors()["v"] == 9
    assert wirebook.open(tmp_path, item="ckpt-10").tensors()["v"] == 10


def test_without_a_state_file_the_user_is_asked(tmp_path):
    write(tmp_path, checkpoint("ckpt-1", 1) | checkpoint("ckpt-2", 2))
    result = run("export", tmp_path, "tensors", "-o", tmp_path / "out.npz")
    assert (result.exit_code, "--item" in result.stderr) == (2, True)
    with pytest.raises(wirebook.InputError, match=r"ckpt-1.*ckpt-2.*item="):
        wirebook.open(tmp_path).tensors()


def test_logs_and_weights_do_not_hide_each_other(tmp_path):
    write(tmp_path, checkpoint("ckpt", 4) | {f"train/{LOG}": log(*curve("loss", [3, 2]))})
    document = wirebook.open(tmp_path)
    assert (document.tensors()["v"], list(document.scalars()["value"])) == (4, [3, 2])


def test_every_file_is_in_one_item(tmp_path):
    files = checkpoint("ckpt", 1) | {"a/graph.pb": graph_bytes(), "notes.txt": "Some notes.\n"}
    files |= {"part-0.tfrecord": shard(1), "part-1.tfrecord": shard(2), ".hidden": b"\xff"}
    status, found = inspect(write(tmp_path, files))
    assert sorted(name for item in found["items"] for name in item["files"]) == sorted(files)
    assert (status, found["path"]) == (0, found["items"][0]["path"])


def test_a_single_file_has_no_items(tmp_path):
    _, found = inspect(write(tmp_path, {"graph.pb": graph_bytes()}) / "graph.pb")
    assert (found["items"], found["path"]) == ([], None)


@pytest.mark.parametrize(
    "names",
    [
        ("train.tfrecord", "test.tfrecord"),
        ("train/0.tfrecord", "test/0.tfrecord"),
        ("x-train.tfrecord-00000-of-00001", "x-test.tfrecord-00000-of-00001"),
    ],
)
def test_splits_are_separate_until_a_pattern_joins_them(tmp_path, names):
    write(tmp_path, {names[0]: shard(1), names[1]: shard(2)})
    assert (ids(tmp_path)[0], ids(tmp_path)[1].exit_code) == ([], 2)
    assert ids(tmp_path, "--item", "train")[0] == [1]
    assert sorted(ids(tmp_path, "--item", "*")[0]) == [1, 2]


@pytest.mark.parametrize(
    ("second", "code"),
    [(None, "missing-file"), (shard(2)[:-3], "truncated"), (log(*curve("a", [1])), "other-kind")],
    ids=["missing", "damaged", "another kind"],
)
def test_a_bad_shard_is_reported_and_the_sound_ones_are_read(tmp_path, second, code):
    shards = {
        f"d.tfrecord-0000{n}-of-00003": data for n, data in enumerate([shard(1), second, shard(3)])
    }
    write(tmp_path, {name: data for name, data in shards.items() if data})
    status, found = inspect(tmp_path)
    assert (status, ids(tmp_path)[0]) == (1, [1, 3])
    assert [(p["code"], p["file"]) for p in found["problems"]] == [(code, [*shards][1])]


def test_a_pattern_joins_only_one_format_and_a_wrong_name_gets_a_hint(tmp_path):
    write(tmp_path, {"graph.pb": graph_bytes(), "data.tfrecord": shard(1)})
    assert "one format" in run("decode", tmp_path, "--item", "*").stderr
    assert "Did you mean graph.pb?" in run("decode", tmp_path, "--item", "grap.pb").stderr


def test_a_chosen_model_keeps_its_external_data(tmp_path):
    for name, value in (("a", 1), ("b", 2)):
        weight = numpy_helper.from_array(np.full(400, value, np.float32), "w")
        model = onnx_model([helper.make_node("Add", ["x", "w"], ["y"])], [weight])
        save_model(model, tmp_path / f"{name}.onnx", save_as_external_data=True, location=name)
    document = wirebook.open(tmp_path, item="b.onnx")
    assert (document.problems, set(document.tensors()["w"])) == ([], {2})
    assert [item["files"] for item in document.items] == [["a.onnx", "a"], ["b.onnx", "b"]]


def test_linked_and_dotted_runs_are_read_without_looping(tmp_path):
    write(
        tmp_path, {f"logs/.early/{LOG}": log(*curve("a", [1])), f"far/{LOG}": log(*curve("a", [2]))}
    )
    (tmp_path / "logs/linked").symlink_to(tmp_path / "far")
    (tmp_path / "logs/loop").symlink_to(tmp_path / "logs")
    scalars = wirebook.open(tmp_path / "logs").scalars()
    assert dict(zip(scalars["run"], scalars["value"], strict=True)) == {".early": 1, "linked": 2}


def test_a_path_inside_a_model_cannot_leave_its_folder_by_a_link(tmp_path):
    weight = numpy_helper.from_array(np.ones(400, np.float32), "w")
    model = onnx_model([helper.make_node("Add", ["x", "w"], ["y"])], [weight])
    (tmp_path / "in").mkdir()
    save_model(model, tmp_path / "in/m.onnx", save_as_external_data=True, location="w.bin")
    (tmp_path / "in/w.bin").rename(tmp_path / "secret")
    (tmp_path / "in/w.bin").symlink_to(tmp_path / "secret")
    with pytest.warns(UserWarning, match="w is left out"):
        assert wirebook.open(tmp_path / "in").tensors() == {}
