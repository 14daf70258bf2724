"""A table's search finds text that its cells have no room for."""

import random

import pytest

from support.documents import analysed, tab
from support.events import event, log, read, tensor, views
from support.examples import example, tfrecord
from wirebook_explorer.core.jobs import finish

LONG = b"hay " * 5000 + b"needle"


def found(table, query="needle"):
    return [row["index"] for row in finish(table.rows(0, 10, query))["rows"]]


@pytest.mark.parametrize("text", [LONG, b"\x1b[1m needle\0", b"caf\xe9 needle"], ids=range(3))
def test_records(text):
    document = analysed(tfrecord([example(text=b"hay"), example(text=text)]))
    assert found(finish(document.lens.overview()).views[-1]) == [1]


def test_binary_data_holds_no_words():
    document = analysed({"example.pb": example(a=random.Random(0).randbytes(9999))})
    assert found(finish(document.lens.overview()), "q") == []


def test_the_features_of_one_record_and_the_values_of_one_feature():
    document = analysed({"example.pb": example(a=1, b=[b"hay", b"hay", LONG])})
    features = finish(document.lens.overview())
    assert (found(features), found(finish(features.detail(1)))) == ([1], [2])


def test_logged_text():
    document = read(
        log(*(event(n, tensor("notes", t, "text")) for n, t in enumerate([b"hay", LONG])))
    )
    assert found(views(document)["Text", "notes"].table()) == [1]
    assert found(tab(document, "Events")) == [2]
