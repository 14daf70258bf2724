"""TFRecord files and the feature spec, against TensorFlow itself."""

import json

import numpy as np
import pytest

from support import shared
from support.documents import analysed
from support.examples import example, sequence_example, tfrecord, untidy_examples
from wirebook_explorer.core.jobs import finish

pytestmark = pytest.mark.heavy

ODD_NAME = "a\"b'\\\n# é"
DATA_SETS = {
    "untidy": untidy_examples(),
    "odd": [
        example(**{ODD_NAME: 1, "": 2}, mixed=1, unset=None, sometimes=None, pair=[b"a", b"b"]),
        *[example(**{ODD_NAME: 2}, mixed=1.0, sometimes=1.0, pair=[b"c", b"d"], empty=[])] * 4,
        example(unset=None),
    ],
    "sequences": [
        sequence_example({"id": 1}, fixed=[[1.0, 2.0]] * 2, ragged=[[1], [1, 2]], gaps=[1, None]),
        sequence_example({"id": 2}, fixed=[], ragged=[[]], gaps=[2], rare=[b"x"], stepless=[]),
    ],
}


def run_spec(path, monkeypatch):
    """What the code on the Feature spec tab defines, when run beside the file."""
    document = analysed(path)
    code = finish(document.lens.tabs()[0].make()).describe()["view"].views[-1].text
    monkeypatch.chdir(path if path.is_dir() else path.parent)
    exec(code, names := {})
    return document, names


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
@pytest.mark.parametrize("name", DATA_SETS)
def test_tensorflow_parses_its_own_file_with_the_spec(tf, tmp_path, monkeypatch, name, compression):
    path = tmp_path / "data.tfrecord"
    with tf.io.TFRecordWriter(str(path), compression) as writer:
        for payload in DATA_SETS[name]:
            writer.write(payload)
    document, names = run_spec(path, monkeypatch)
    assert document.problems == []
    assert document.file.source.read(0, 2**20) == tfrecord(DATA_SETS[name])
    assert len(list(names["dataset"])) == len(DATA_SETS[name])


def test_the_spec_is_as_tight_as_the_data_allows(tf, tmp_path, monkeypatch):
    (tmp_path / "a.tfrecord").write_bytes(tfrecord(DATA_SETS["untidy"][:20]))
    with tf.io.TFRecordWriter(str(tmp_path / "b.tfrecord"), "GZIP") as writer:
        for payload in DATA_SETS["untidy"][20:]:
            writer.write(payload)
    _, names = run_spec(tmp_path, monkeypatch)
    assert names["features"] == {
        "label": tf.io.FixedLenFeature([], tf.int64, default_value=0),
        "lable": tf.io.VarLenFeature(tf.int64),
        "name": tf.io.FixedLenFeature([], tf.string),
        "point": tf.io.VarLenFeature(tf.float32),
        "tokens": tf.io.VarLenFeature(tf.int64),
    }
    assert [record["name"].numpy() for record in names["dataset"]][-1] == b"item 39"


def test_a_lone_example(tf, tmp_path, monkeypatch):
    (tmp_path / "one.pb").write_bytes(example(point=[1.0, 2.5], label=3))
    _, names = run_spec(tmp_path / "one.pb", monkeypatch)
    assert names["example"]["point"].numpy().tolist() == [1.0, 2.5]


@pytest.mark.parametrize(
    "path",
    [row["path"] for row in shared.manifest() if row["expect_message"].endswith("Example")],
)
def test_real_files_have_the_values_that_tensorflow_parses(tf, corpus, monkeypatch, path):
    document, names = run_spec(corpus / path, monkeypatch)
    pieces = document.lens.export("records", ".jsonl")
    lines = b"".join(piece for piece in pieces if isinstance(piece, bytes)).splitlines()
    parsed = [r[0] | r[1] if isinstance(r, tuple) else r for r in names["dataset"]]
    summary = document.summary()
    for name, facts in (summary["features"] | summary.get("feature_lists", {})).items():
        tensors = [getattr(record[name], "values", record[name]).numpy() for record in parsed]
        values = np.concatenate([np.ravel(np.array(tensor, object)) for tensor in tensors])
        dtype = np.float32 if facts["kind"] == "float" else np.int64
        if facts["kind"] == "bytes":
            values = list(map(len, values))
        else:
            ours = np.concatenate([np.ravel(json.loads(line)[name]) for line in lines])
            assert ours.astype(dtype).tolist() == values.tolist()
        assert np.array(facts["range"], dtype).tolist() == [min(values), max(values)]


def test_the_code_runs_when_every_feature_is_of_mixed_kinds(tf, tmp_path, monkeypatch):
    (tmp_path / "a.tfrecord").write_bytes(tfrecord([example(x=1), example(x=0.5)]))
    _, names = run_spec(tmp_path / "a.tfrecord", monkeypatch)
    first, second = (record.features.feature["x"] for record in names["dataset"])
    assert (first.int64_list.value, second.float_list.value) == ([1], [0.5])


@pytest.mark.parametrize(
    ("damage", "expected"),
    [(tfrecord([example(x=9)])[:-3], range(40)), (tfrecord([b"\xff", example(x=40)]), range(41))],
    ids=["cut short", "no Example"],
)
def test_the_code_runs_on_a_damaged_file(tf, tmp_path, monkeypatch, damage, expected):
    (tmp_path / "a.tfrecord").write_bytes(tfrecord(example(x=n) for n in range(40)) + damage)
    _, names = run_spec(tmp_path / "a.tfrecord", monkeypatch)
    assert [int(record["x"]) for record in names["dataset"]] == list(expected)
