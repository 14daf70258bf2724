"""Reading in bulk, reading plainly and the official parser must agree on any encoding."""

import math
import struct
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from support.documents import official, opened
from support.examples import example, untidy_examples
from support.rows import one_by_one
from support.wire import sized
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.framing.records import Batch
from wirebook_explorer.framing.tfrecord import frame
from wirebook_explorer.lenses.tensorflow.examples import observations as observations
from wirebook_explorer.lenses.tensorflow.examples.survey import survey_file
from wirebook_explorer.lenses.tensorflow.examples.tally import Survey
from wirebook_explorer.lenses.tensorflow.examples.values import read_block, record_values
from wirebook_explorer.rows.batches import rows_of


def joined(pieces, most=3):
    return st.lists(pieces, max_size=most).map(b"".join)


def within(number, payloads):
    return payloads.map(lambda payload: sized(number, payload))


def mostly(usual, rare):
    return st.integers(0, 7).flatmap(lambda roll: rare if roll == 7 else usual)


def numbers(tag, values):
    return joined(within(1, joined(values)) | values.map(lambda value: tag + value))


FLOATS = st.floats(width=32).map(struct.Struct("<f").pack)
INTEGERS = st.integers(-(2**63), 2**63 - 1).map(encode_varint)
LISTS = st.one_of(
    within(1, joined(within(1, st.binary(max_size=5)))),
    within(2, numbers(b"\x0d", FLOATS)),
    within(3, numbers(b"\x08", INTEGERS)),
)
FEATURES = mostly(LISTS, joined(LISTS | st.just(b"\x28\x01")))


def maps(values):
    def entry(name):
        parts = st.tuples(
            st.just(sized(1, name) if name else b""), mostly(within(2, values), st.just(b""))
        )
        return within(1, parts.flatmap(st.permutations).map(b"".join))

    names = st.sampled_from([b"", b"a", b"b", "é".encode()])
    some = mostly(st.lists(names, unique=True), st.lists(names, max_size=3))
    return some.flatmap(lambda chosen: st.tuples(*map(entry, chosen))).map(b"".join)


CONTEXTS = mostly(within(1, maps(FEATURES)), joined(within(1, maps(FEATURES))))
SEQUENCES = st.tuples(CONTEXTS, within(2, maps(joined(within(1, FEATURES))))).map(b"".join)
DATA_SETS = st.one_of(
    st.tuples(st.just("tensorflow.Example"), st.lists(CONTEXTS, min_size=1, max_size=5)),
    st.tuples(st.just("tensorflow.SequenceExample"), st.lists(SEQUENCES, min_size=1, max_size=4)),
)


def file_of(message, payloads):
    return opened(b"".join(map(frame, payloads)), message).file


def surveyed(file):
    return finish(survey_file(file, file.start_checking(), []))


def comparable(value):
    if isinstance(value, dict):
        return {tuple(key): comparable(held) for key, held in value.items()}
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, float):
        return "nan" if math.isnan(value) else np.float32(value).tobytes()
    return value


def officially(message, payload):
    def values(feature):
        kind = feature.WhichOneof("kind")
        return kind and list(getattr(feature, kind).value)

    parsed = official(message).FromString(payload)
    if message == "tensorflow.Example":
        return {(False, name): values(f) for name, f in parsed.features.feature.items()}
    record = {(False, name): values(f) for name, f in parsed.context.feature.items()}
    lists = parsed.feature_lists.feature_list
    return record | {(True, name): list(map(values, s.feature)) for name, s in lists.items()}


@given(DATA_SETS)
def test_values_and_surveys_agree_on_every_path(data_set):
    message, payloads = data_set
    file = file_of(message, payloads)
    survey = surveyed(file)

    expected = comparable([officially(message, payload) for payload in payloads])
    assert comparable(read_block(file, 0)) == expected
    assert comparable([record_values(file.record(n)) for n in range(len(payloads))]) == expected

    with one_by_one():
        assert surveyed(file) == survey

    merged = Survey()
    for payload in payloads:
        merged.absorb(surveyed(file_of(message, [payload])))
    assert merged == survey


@given(DATA_SETS)
@settings(max_examples=60)
def test_csv_by_columns_is_that_of_each_record_by_itself(data_set):
    message, payloads = data_set
    lens = opened(b"".join(map(frame, payloads)), message).lens

    def saved():
        return [
            piece for piece in lens.export("records", ".csv") if not isinstance(piece, Progress)
        ]

    by_columns = saved()
    with one_by_one():
        assert saved() == by_columns


def test_features_that_come_and_go_are_counted_across_batches(monkeypatch):
    """Every batch has other features, in another order, and some stop part of the way through."""
    monkeypatch.setattr("wirebook_explorer.framing.tfrecord.stream.BATCH_BYTES", 2000)
    monkeypatch.setattr("wirebook_explorer.rows.batches.BATCH_BYTES", 2000)
    random, records = Random(0), []
    for index in range(120):
        names = [*range(index // 4, 31), *random.sample(range(31, 400), 5)]
        records.append({f"f{n}": [index * n] * random.choice([1, 1, 2, 90]) for n in names})
    survey = surveyed(file_of("tensorflow.Example", [example(**record) for record in records]))

    assert {key.name for key in survey.tallies} == set().union(*records)
    for (_, name), tally in survey.tallies.items():
        lists = {index: record[name] for index, record in enumerate(records) if name in record}
        lengths = [len(values) for values in lists.values()]
        assert tally.records == len(lists)
        assert tally.leading == min(set(range(121)) - set(lists))
        assert tally.spans == {"int64": (lists[min(lists)][0], lists[max(lists)][0])}
        assert tally.shapes == {
            ("int64", n): (lengths.count(n), list(lists)[lengths.index(n)]) for n in lengths
        }


def test_ordinary_records_take_the_fast_path_and_one_with_an_unknown_field_does_not():
    payloads = untidy_examples()
    payloads[5] += b"\x48\x01"
    file = file_of("tensorflow.Example", payloads)
    finish(file.stream.index())
    (batch,) = (item for item in file.stream.batches() if isinstance(item, Batch))
    assert finish(rows_of(batch, file.message, Progress(""))).left_out == [5]
