"""The shared cases that are about exports, each run as its row gives it."""

import csv
import json

import numpy as np
import pytest

from support import cases
from support.command_line import inspect, run

pytestmark = cases.needs_cases


@pytest.fixture
def run_case(tmp_path, monkeypatch):
    def run_case(file):
        monkeypatch.chdir(cases.CASES)
        words = cases.commands("values")[file]
        return run(*(tmp_path / word if word.startswith("out.") else word for word in words))

    return run_case


def test_message_set(run_case):
    assert json.loads(run_case("message-set.bin").stdout) == {"[s.Item.item]": {"i": 99}}


def test_narrow_sparse_indices(run_case, tmp_path):
    assert run_case("sparse-narrow.onnx").exit_code == 0
    with np.load(tmp_path / "out.npz") as saved:
        assert saved["w"].ravel().tolist() == [0, 1, 0, 0, 2, 0]


def test_a_sparse_index_outside_the_shape(run_case):
    result = run_case("sparse-outside.onnx")
    assert result.exit_code == 1
    assert "The tensor 'w'" in result.stderr


def test_a_zero_in_csv(run_case, tmp_path):
    run_case("csv-zero.bin")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert row["left"] == "0"


def test_feature_lists_that_start_late_are_found():
    status, found = inspect(cases.CASES / "late-sequences.tfrecord")
    assert (status, found["message"]) == (0, "tensorflow.SequenceExample")
    assert list(found["summary"]["feature_lists"]) == ["steps"]
