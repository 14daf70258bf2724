"""A quoted pattern stands for the files that it matches."""

import json

import pytest

import wirebook
from support.command_line import run
from support.examples import example, tfrecord
from support.protos import write


@pytest.fixture
def data(tmp_path):
    names = [f"train-0000{n}-of-00004" for n in range(4)] + ["test-00000-of-00001", ".train-copy"]
    write(tmp_path, {f"d/{name}": tfrecord([example(id=n)]) for n, name in enumerate(names)})
    return tmp_path


def ids(pattern):
    result = run("query", pattern, "--select", "id")
    assert result.exit_code == 0, result.output
    return [json.loads(line)["id"] for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("d/train-*", [0, 1, 2, 3]),
        ("d/train-0000[0-2]-*", [0, 1, 2]),
        ("d/*", [4, 0, 1, 2, 3]),
        ("?/test*", [4]),
        ("**/train-00003*", [3]),
        ("d/.tr*", [5]),
    ],
)
def test_the_matches_are_read_as_one(data, pattern, expected):
    assert ids(data / pattern) == expected
    assert [row["id"] for row in wirebook.open(data / pattern).query()] == expected


def test_a_shard_that_the_pattern_asks_for_is_missed(data):
    (data / "d/train-00002-of-00004").unlink()
    result = run("stats", data / "d/train-0000[1-3]*")
    assert result.exit_code == 1
    assert "1 of the data set's 4 shards is missing: train-00002-of-00004" in result.stderr


def test_a_name_that_exists_is_no_pattern(data):
    write(data, {"a[1]": tfrecord([example(id=7)]), "a1": tfrecord([example(id=8)])})
    assert ids(data / "a[1]") == ids(f"file://{data}/a[1]") == [7]


def test_a_pattern_without_a_match_is_wrong_usage(data):
    result = run("inspect", data / "d/valid-*")
    assert (result.exit_code, "valid-*' matches no file" in result.stderr) == (2, True)
    with pytest.raises(FileNotFoundError, match="matches no file"):
        wirebook.open(data / "d/valid-*")


def test_no_match_is_overwritten(data):
    shard = data / "d/train-00001-of-00004"
    before = shard.read_bytes()
    assert run("query", data / "d/train-*", "-o", shard).exit_code == 2
    assert run("infer", data / "d/train-*", "-o", shard).exit_code == 2
    assert shard.read_bytes() == before
