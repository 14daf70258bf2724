"""The short cuts for many shards and runs give what identifying and reading each in full does."""

import gzip
from unittest import mock

import pytest

from support.documents import builtin_schema, opened
from support.events import curve, log
from support.examples import example, sequence_example, tfrecord
from support.wire import varint
from wirebook.cli.commands.inspect import findings
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.contents import Contents
from wirebook_explorer.identify import lookalikes
from wirebook_explorer.identify.request import Request
from wirebook_explorer.rows import shards

COUNT = 19
RECORDS = [example(id=n, point=[0.5] * (2 + (n == 18))) for n in range(20)]
SHARD, LOG = tfrecord(RECORDS), log(*curve("loss", [0.5, 0.25]))
ODD_FILES = {
    "shard": SHARD,
    "log": LOG,
    "sequences": tfrecord([sequence_example({"id": 1}, steps=[[1], [2]])]),
    "late sequences": SHARD + tfrecord([sequence_example({"id": 1}, steps=[[1]])]),
    "late unknown field": SHARD + tfrecord([RECORDS[0] + varint(9, 1)]),
    "lacks a feature": tfrecord([RECORDS[0], example(id=1)]),
    "large records": tfrecord([example(id=1, point=[0.5] * 5000)]),
    "first header damaged": b"\xff" + SHARD[1:],
    "last record damaged": SHARD[:-6] + b"\xff" + SHARD[-5:],
    "cut": SHARD[:60],
    "gzipped": gzip.compress(SHARD),
    "gzipped and cut": gzip.compress(SHARD)[:-3],
    "lines of text": tfrecord([b"some words"] * 3),
    "web page": b"<!doctype html><title>Not found</title>",
    "empty": b"",
    "missing": None,
}
SETS = {
    "shards": ("train-{:05}-of-00019", SHARD),
    "gzipped shards": ("part-{}.tfrecord", gzip.compress(SHARD)),
    "runs": ("run{0}/events.out.tfevents.{0}", LOG),
}


def files_of(kind, odd="", place=7):
    pattern, usual = SETS[kind]
    files = {pattern.format(n): usual for n in range(COUNT)}
    files[pattern.format(place)] = ODD_FILES.get(odd, usual)
    return {name: data for name, data in files.items() if data is not None}


def presumed(files, request=None):
    sources = [BytesSource(data, name) for name, data in files.items()]
    return finish(Contents(builtin_schema(), sources, presumes=True).open(request or Request()))


def report(document):
    finish(document.analyse())
    return findings(document)


def in_full(files, **choices):
    with (
        mock.patch.object(lookalikes, "_can_be_a_model", return_value=False),
        mock.patch.object(shards, "_MANY_FILES", len(files)),
    ):
        return report(opened(files, **choices))


@pytest.mark.parametrize("odd", ODD_FILES)
@pytest.mark.parametrize(("kind", "place"), [*((kind, 7) for kind in SETS), ("shards", 0)])
def test_an_odd_file_among_many_is_reported_as_it_would_be_alone(kind, place, odd):
    files = files_of(kind, odd, place)
    expected, first_view = in_full(files), presumed(files)
    assert report(opened(files)) == expected
    assert report(finish(first_view.corrected()) or first_view) == expected


@pytest.mark.parametrize("kind", SETS)
@pytest.mark.parametrize("page", [(), ("tensorflow.Example",)])
def test_a_first_view_reads_only_the_first_file(kind, page):
    read = BytesSource.read
    with mock.patch.object(BytesSource, "read", autospec=True, side_effect=read) as reads:
        document = presumed(files_of(kind), Request(page=page))
        finish(document.lens.overview())
    names = {call.args[0].name for call in reads.call_args_list}
    assert len(document.files) == COUNT
    assert document.file.name in names and len(names) <= 2
    assert finish(document.corrected()) is None


def test_a_wrong_presumption_is_never_analysed():
    with pytest.raises(InputError, match="not what their names suggested"):
        finish(presumed(files_of("shards", "log")).analyse())


def test_a_set_is_not_read_as_the_wider_message_of_its_neighbour():
    files = {"train/part-0": ODD_FILES["sequences"], "val/part-0": SHARD, "val/part-1": SHARD}
    assert report(opened(files, item="val")) == in_full(files, item="val")
    assert opened(files, item="val").file.message.name == "Example"
