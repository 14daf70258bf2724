"""Reading by columns must give exactly what the general decoder gives."""

import struct
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from support.events import event, log, read, simple, tensor, views
from support.rows import one_by_one
from support.wire import sized, tag, varint
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.lenses.tensorflow.events import collector, entries
from wirebook_explorer.lenses.tensorflow.events.log import Kind


def message(*fields):
    """Most of the fields, in any order."""
    present = st.tuples(*(st.one_of(field, field, field, st.just(b"")) for field in fields))
    return present.flatmap(st.permutations).map(b"".join)


def nested(number, body):
    return body.map(lambda data: sized(number, data))


def words(number, *choices):
    return st.sampled_from([sized(number, choice) for choice in choices])


FLOAT = st.floats(width=32).map(lambda number: struct.pack("<f", number))
DOUBLE = st.floats().map(lambda number: struct.pack("<d", number))
INTEGER = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5)
STORED = st.one_of(
    FLOAT.map(lambda data: varint(1, 1) + sized(4, data)),
    st.lists(FLOAT, max_size=2).map(lambda run: varint(1, 1) + sized(5, *run)),
    FLOAT.map(lambda data: varint(1, 1) + tag(5, 5) + data),
    DOUBLE.map(lambda data: varint(1, 2) + sized(6, data)),
    st.tuples(st.sampled_from([1, 2, 3, 9, 19]), FLOAT | DOUBLE | st.just(b"")).map(
        lambda pair: varint(1, pair[0]) + sized(4, pair[1]) + sized(5, bytes(4))
    ),
    INTEGER.map(lambda number: varint(1, 3) + varint(7, number)),
    INTEGER.map(lambda number: varint(1, 9) + varint(10, number)),
    st.binary(max_size=4).map(lambda data: varint(1, 7) + sized(8, data)),
)
TENSOR = message(STORED, words(2, b"", b"", sized(2, varint(1, 1)), sized(2, varint(1, 3))))
PLUGIN = words(1, "scalars", "scalars", "scalars", "text", "images", "histograms", "hparams", "x")
VALUE = message(
    words(1, "a", "b", "a/much/longer/tag", "é", ""),
    st.just(b"") | words(7, "old"),
    nested(9, nested(1, PLUGIN)),
    st.one_of(
        FLOAT.map(lambda data: tag(2, 5) + data),
        nested(8, TENSOR),
        nested(8, TENSOR),
        words(5, sized(6, bytes(8)) + sized(7, struct.pack("<d", 1)))
        | words(4, b"")
        | words(6, b""),
    ),
)
EVENT = message(
    DOUBLE.map(lambda data: tag(1, 1) + data),
    INTEGER.map(lambda step: varint(2, step)),
    nested(5, st.lists(nested(1, VALUE), max_size=4).map(b"".join)),
)
ODD_EVENT = st.one_of(
    st.tuples(EVENT, EVENT).map(b"".join),
    st.tuples(EVENT, st.integers(0, 60), st.binary(max_size=1)).map(
        lambda parts: parts[0][: parts[1]] + parts[2] + parts[0][parts[1] + 1 :]
    ),
    st.just(sized(7, varint(1, 1))),
)


def everything_in(document):
    (run,) = document.lens.log.runs.values()
    tracks = {
        (kind, tag): [
            repr(track.point(i) if kind == Kind.SCALARS else track.point(i)._replace(value=0))
            for i in range(len(track))
        ]
        for (kind, tag), track in run.tracks.items()
    }
    return tracks, run.falls, run.steps, run.times, document.summary(), document.problems


@given(st.lists(EVENT | EVENT | ODD_EVENT, min_size=1, max_size=8))
@settings(max_examples=150)
def test_both_paths_agree_and_every_view_copes(events):
    data = log(*events)
    fast = read(data, "tf-events")
    with one_by_one():
        assert everything_in(fast) == everything_in(read(data, "tf-events"))
    for view in views(fast).values():
        if view.kind == "series":
            for axis in ("step", "relative"):
                assert finish(view.chart(1, axis, 0.5, log=True))["lines"][0]["count"]
        elif view.kind == "histograms":
            assert finish(view.chart())["count"]
        else:
            assert view.at()["count"]


def test_what_real_writers_write_never_reaches_the_plain_decoder():
    values = [
        simple("plain", 1),
        tensor("listed", 2.0, "scalars"),
        tensor("double", 3.0, "scalars", "float64"),
        tensor("words", "text", "text"),
    ]
    packed = tensor("packed", 0.0, "scalars")
    packed.tensor.ClearField("float_val")
    packed.tensor.tensor_content = struct.pack("<f", 4)
    data = log(*(event(step, *values[step % 3 :], packed) for step in range(300)))
    with (
        mock.patch.object(entries, "rows_of_event", side_effect=AssertionError),
        mock.patch.object(collector, "scalar_of", side_effect=AssertionError),
    ):
        assert read(data).summary()["points"] == 900
