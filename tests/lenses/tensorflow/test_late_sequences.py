"""SequenceExamples whose first records have no feature lists, and so look like Examples."""

import pytest

import wirebook
from support.command_line import inspect, run
from support.examples import example, sequence_example, tfrecord

PLAIN = tfrecord(example(id=n) for n in range(300))
LATE = PLAIN + tfrecord([sequence_example({"id": 300}, steps=[7, 8])])


@pytest.fixture
def late(tmp_path):
    (tmp_path / "late.tfrecord").write_bytes(LATE)
    return tmp_path / "late.tfrecord"


@pytest.mark.parametrize("shards", [[LATE], [PLAIN, LATE]], ids=["one file", "a later shard"])
def test_inspect_finds_the_feature_lists(tmp_path, shards):
    for number, data in enumerate(shards):
        (tmp_path / f"a-0000{number}-of-0000{len(shards)}").write_bytes(data)
    status, report = inspect(tmp_path)
    assert (status, report["message"], report["problems"]) == (0, "tensorflow.SequenceExample", [])
    assert report["summary"]["feature_lists"]["steps"]["range"] == [7, 8]


def test_they_are_exported_and_decoded(late, tmp_path):
    run("export", late, "records", "-o", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().splitlines()[-1] == '{"id":300,"steps":[7,8]}'
    decoded = run("decode", late).stdout
    assert (decoded.count('"steps"'), decoded.count('"context"')) == (1, 301)
    assert "steps" in str(list(wirebook.open(late).records())[-1])


def test_a_message_that_the_user_names_is_kept(late):
    assert inspect(late, "--as", "tensorflow.Example")[1]["message"] == "tensorflow.Example"
