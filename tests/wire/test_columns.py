"""The columnar reader, held to the official parser and to the plain validator."""

from random import Random
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wirebook.schema
from support import protos
from support.documents import official
from support.random_messages import fill
from support.wire import group, sized, tag, varint
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import Problems
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.wire.columns import cursors, read_columns
from wirebook_explorer.wire.columns.strings import Strings
from wirebook_explorer.wire.scan import END, START, payload, scan
from wirebook_explorer.wire.validate import Validator

KINDS = (
    "int32 int64 uint32 uint64 sint32 sint64 bool fixed32 fixed64 sfixed32 sfixed64 float double"
)
NUMBERS = "".join(
    f"optional {kind} one_{kind} = {20 + i}; repeated {kind} loose_{kind} = {40 + i}; "
    f"repeated {kind} packed_{kind} = {3000 + i} [packed = true];"
    for i, kind in enumerate(KINDS.split())
)
PROTO = f"""syntax = "proto2";
enum Colour {{ RED = 1; BLUE = -2; }}
message Pair {{ required int32 left = 1; optional string right = 2 [default = "none"]; }}
message All {{
  optional int32 count = 1 [default = 7];
  optional string name = 2;
  optional All child = 3;
  repeated Pair pairs = 4;
  map<string, int64> by_name = 5;
  map<sint32, Pair> by_number = 6;
  oneof choice {{ bytes blob = 7; float ratio = 8; }}
  optional Colour colour = 9;
  repeated Colour colours = 10 [packed = true];
  repeated string words = 11;
  {NUMBERS}
}}"""


@pytest.fixture(scope="module")
def all_kinds(tmp_path_factory):
    folder = protos.write(tmp_path_factory.mktemp("columns"), {"all.proto": PROTO})
    return wirebook.schema.load(folder).messages["All"]


@pytest.fixture(scope="module", params=[0, 256], ids=["in step", "lists followed"])
def either_way(request):
    """Large cohorts take lists an element at a time, and small ones follow them to their ends."""
    with mock.patch.multiple(cursors, _SMALL_COHORT=request.param, _SHORT_LIST=0):
        yield


def laid_out(records):
    """Between the records lie bytes that would spoil whatever read past an end."""
    data = b"".join(record + b"\xff\x81" for record in records) + b"\xff" * 14
    ends = np.cumsum([len(record) + 2 for record in records], dtype=np.intp) - 2
    return np.frombuffer(data, np.uint8), ends - np.array(list(map(len, records)), np.intp), ends


def read(type, records):
    data, starts, ends = laid_out(records)
    return finish(read_columns(data, type, starts, ends, Progress("")))


def rebuilt(columns):
    """Each row as a dict of lists."""
    rows = [{} for _ in range(columns.count)]
    for field in columns.type.fields:
        column = columns[field.name]
        owners = column.owner
        if not len(column):
            continue
        if field.message:
            values = rebuilt(column.messages)
        elif field.kind in ("string", "bytes"):
            strings, indexes = column.distinct
            values = [strings[index] for index in indexes]
        else:
            values, owners = map(repr, column.values.tolist()), np.repeat(owners, column.counts)
        for owner, value in zip(owners, values, strict=True):
            rows[owner].setdefault(field.name, []).append(value)
        if field.is_map:
            for row in (row for row in rows if field.name in row):
                row[field.name] = {default_key(field, entry): entry for entry in row[field.name]}
    return rows


def default_key(field, entry):
    return entry.get("key", [b"" if field.name == "by_name" else "0"])[0]


def expected(message):
    def plain(value):
        if hasattr(value, "ListFields"):
            return expected(value)
        return (
            value.encode()
            if isinstance(value, str)
            else value
            if type(value) is bytes
            else repr(value)
        )

    row = {}
    for field, value in message.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            row[field.name] = {
                plain(k): {"key": [plain(k)], "value": [plain(value[k])]} for k in value
            }
        else:
            row[field.name] = list(map(plain, value if field.is_repeated else [value]))
    return row


def shuffled(data, type, random):
    """The same message with its fields, at every depth, in another order."""
    fields = []
    for span in scan(BytesSource(data), 0, len(data))[0]:
        inner = type.by_number[span[0]].message
        body = data[slice(*payload(span))]
        whole = (
            sized(span[0], shuffled(body, inner, random))
            if inner
            else data[span[START] : span[END]]
        )
        fields.append(whole)
    random.shuffle(fields)
    return b"".join(fields)


def random_records(type, random):
    cls = official("All", type.schema)
    share = random.choice([0.05, 0.2])
    messages = (fill(cls(), random, share, depth=2) for _ in range(12))
    return [shuffled(message.SerializeToString(), type, random) for message in messages]


@pytest.mark.usefixtures("either_way")
@given(st.integers())
@settings(max_examples=15)
def test_sound_messages_are_all_taken_in_any_field_order(all_kinds, seed):
    records = random_records(all_kinds, Random(seed))
    columns, left_out = read(all_kinds, records)
    parse = official("All", all_kinds.schema).FromString
    assert left_out.tolist() == []
    assert rebuilt(columns) == [expected(parse(record)) for record in records]


@pytest.mark.usefixtures("either_way")
@given(st.integers())
@settings(max_examples=35)
def test_whatever_is_taken_from_damaged_messages_is_sound_and_exact(all_kinds, seed):
    random = Random(seed)
    records = []
    for record in map(bytearray, random_records(all_kinds, random)):
        at = random.randrange(len(record) + 1)
        record[at : at + random.choice([0, 1, 1, 1, 999])] = random.randbytes(
            random.choice([0, 1, 1])
        )
        records.append(bytes(record))
    columns, left_out = read(all_kinds, records)
    assert sorted([*columns.record, *left_out]) == list(range(len(records)))
    parse = official("All", all_kinds.schema).FromString
    for index, row in zip(columns.record, rebuilt(columns), strict=True):
        record, problems = records[index], Problems()
        finish(Validator(BytesSource(record), problems).check(all_kinds, 0, len(record)))
        assert list(problems) == []
        assert row == expected(parse(record))


def nested(depth):
    return sized(3, nested(depth - 1)) if depth else b""


@pytest.mark.parametrize(
    "record",
    [
        pytest.param(varint(1, 1) + varint(1, 2), id="scalar twice"),
        pytest.param(sized(3) + varint(1, 1) + sized(3), id="message twice"),
        pytest.param(sized(7, "a") + tag(8, 5) + bytes(4), id="two of a oneof"),
        pytest.param(sized(5, sized(1, "k")) + sized(5, sized(1, "k")), id="map key twice"),
        pytest.param(sized(6) + sized(6, varint(1, 0)), id="absent and default key"),
        pytest.param(varint(999, 1), id="unknown field"),
        pytest.param(varint(2, 1), id="wrong wire type"),
        pytest.param(group(12, b""), id="group"),
        pytest.param(sized(3, sized(11, b"\xed\xa0\x80")), id="surrogate, nested"),
        pytest.param(sized(2, b"a" * 200 + b"\xc3"), id="long string that is not UTF-8"),
        pytest.param(sized(4, sized(2, "x")), id="missing required field"),
        pytest.param(sized(4), id="empty message with a required field"),
        pytest.param(varint(9, 5), id="unlisted value"),
        pytest.param(sized(10, b"\x01\x05"), id="unlisted value in a run"),
        pytest.param(sized(3000, b"\x01\x80"), id="cut varint run"),
        pytest.param(sized(3000, b"\x01" + b"\x80" * 10 + b"\x01"), id="long varint in a run"),
        pytest.param(sized(3011, bytes(5)), id="cut float run"),
        pytest.param(tag(1, 0) + b"\x80" * 10 + b"\x01", id="long varint"),
        pytest.param(tag(2, 2) + b"\xff\xff\xff\xff\x07", id="huge length"),
        pytest.param(sized(2, "abc")[:-1], id="cut string"),
        pytest.param(b"\xa0", id="cut tag"),
        pytest.param(nested(150), id="too deep"),
        pytest.param(varint(40, 1) * 20_000, id="one long message among short ones"),
    ],
)
def test_only_the_irregular_record_is_left_out(all_kinds, record):
    sound = varint(1, 3) + sized(3000, b"\x01\x02") + sized(5, sized(1, "k"))
    columns, left_out = read(all_kinds, [sound, record, b"", sound])
    assert left_out.tolist() == [1]
    assert columns.record.tolist() == [0, 2, 3]
    assert columns.scalar("count").tolist() == [3, 7, 3]
    assert columns["packed_int32"].values.tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize(
    "flaw", [b"", sized(11, "cut")[:-1], tag(11, 2) + b"\xff" * 5, b"\x80" * 5]
)
def test_long_lists_in_few_messages_are_taken_unless_they_end_badly(all_kinds, flaw):
    words = b"".join(sized(11, str(n) * (1 + 50 * (n % 97 == 0))) for n in range(9000))
    runs = sized(3000, b"\x01\x02") * 3000
    records = [words + varint(1, 1) + words, runs, words + flaw, sized(11)]
    columns, left_out = read(all_kinds, records)
    assert left_out.tolist() == [2] * bool(flaw)
    parse = official("All", all_kinds.schema).FromString
    assert rebuilt(columns) == [expected(parse(records[index])) for index in columns.record]


def test_packed_and_unpacked_values_mix_in_order(all_kinds):
    mixed = varint(40, 1) + sized(40, b"\x02\xac\x02") + sized(40) + varint(40, -1)
    columns, _ = read(all_kinds, [mixed, b"", varint(40, 9)])
    assert columns["loose_int32"].values.tolist() == [1, 2, 300, -1, 9]
    assert columns.counts("loose_int32").tolist() == [4, 0, 1]


def test_nested_rows_know_their_record_and_defaults(all_kinds):
    bare, named = sized(4, varint(1, 1)), sized(4, varint(1, 2), sized(2, "x"))
    columns, _ = read(all_kinds, [b"\0", sized(3, bare, named), b"", sized(3, named)])
    pairs = columns["child"].messages["pairs"].messages
    strings, indexes = pairs.strings("right")
    assert pairs.record.tolist() == [1, 1, 3]
    assert [strings[index] for index in indexes] == [b"none", b"x", b"x"]


def test_no_records(all_kinds):
    columns, left_out = read(all_kinds, [])
    assert (columns.count, len(left_out)) == (0, 0)
    assert columns["child"].messages.scalar("one_double").tolist() == []


@pytest.mark.parametrize("count", [3, 40_000])
def test_strings_are_grouped_exactly_even_when_they_outnumber_the_slots(count):
    random = Random(count)
    alike = [b"", b"\0", b"\0\0", b"a" * 8, b"a" * 8 + b"\0", b"a" * 300, b"a" * 299 + b"b"]
    pool = alike + [b"layer/%d" % random.randrange(10**9) for _ in range(count)]
    strings = [*pool, *random.choices(pool, k=2 * len(pool))]
    found, indexes = Strings(*laid_out(strings)).distinct()
    assert sorted(found) == sorted(set(strings))
    assert [found[index] for index in indexes] == strings
