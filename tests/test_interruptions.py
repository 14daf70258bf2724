"""Work that is interrupted starts again, and a file that changes ends with what was there."""

from contextlib import nullcontext

import pytest

import wirebook
from support.examples import example, tfrecord
from support.graphs import graph_bytes
from wirebook.api.storage.local_files import FileSource

RECORDS = tfrecord(example(id=n, text=b"x" * 2000) for n in range(3000))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data.tfrecord").write_bytes(RECORDS)
    return tmp_path / "data.tfrecord"


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("data", [RECORDS, graph_bytes() * 3000], ids=["stream", "message"])
def test_problems_are_whole_after_an_interruption(path, monkeypatch, failure, data):
    path.write_bytes(data[:-3])
    expected, document = wirebook.open(path).problems, wirebook.open(path)

    def fail(*_):
        raise failure

    document._document.file.stored.release()
    with monkeypatch.context() as patch, pytest.raises(failure):
        patch.setattr(FileSource, "fetch", fail)
        _ = document.problems
    assert document.problems == expected
    assert "truncated" in [problem.code for problem in expected]


@pytest.mark.parametrize(
    ("change", "severity"),
    [
        (lambda path: path.write_bytes(RECORDS[:5000]), "error"),
        (lambda path: path.unlink(), "error"),
        (lambda path: path.write_bytes(RECORDS * 2), "warning"),
    ],
    ids=["shrinks", "is deleted", "grows"],
)
def test_a_file_that_changes_ends_with_what_was_there(path, change, severity):
    document = wirebook.open(path)
    records = document.records()
    read = [next(records)]
    change(path)
    with (
        pytest.warns(UserWarning, match="changed|cannot be read")
        if severity == "error"
        else nullcontext()
    ):
        read += records
    ids = [each["features"]["feature"]["id"]["int64_list"]["value"][0] for each in read]
    assert ids == list(range(3000 if severity == "warning" else len(ids)))
    assert [(p.severity, p.code) for p in document.problems] == [(severity, "changed")]
