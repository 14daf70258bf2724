"""Generated readers, stretches and streaming change nothing but the speed."""

import json
import math
import re
import struct
from random import Random

import pytest
from google.protobuf import json_format
from google.protobuf.internal.type_checkers import ToShortestFloat

import wirebook
import wirebook.schema
from support import shared
from support.command_line import run
from support.documents import analysed, builtin_schema, official
from support.random_messages import fill
from support.wire import group, sized, tag, varint
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.json_text import json_pieces, json_text
from wirebook_explorer.core.problems import Problems
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.wire import guessed, prototext, quick_check, stretches, validate
from wirebook_explorer.wire.decoding import decoder, large, reader_source
from wirebook_explorer.wire.decoding.floats import shortest_float32s
from wirebook_explorer.wire.decoding.python import PythonDecoder
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import JsonDecoder, StreamingJsonDecoder, to_json
from wirebook_explorer.wire.scan import END, START, scan
from wirebook_explorer.wire.values import shortest_float32

EVERYTHING = shared.ROOT / "tests/fixtures/everything"
LARGE = shared.ROOT / "tests/fixtures/large"


class Counting(JsonDecoder):
    """Counts the messages that take the general path."""

    general = 0

    def _notice_unknown(self, node):
        self.general += 1
        super()._notice_unknown(node)


def without_readers(kind):
    return type("General", (kind,), {"_has_earned_a_reader": lambda *_: False})()


@pytest.fixture(autouse=True)
def readers_at_once(monkeypatch):
    monkeypatch.setattr(decoder, "MESSAGES_BEFORE_A_READER", 0)


@pytest.fixture(scope="module", params=[None, EVERYTHING], ids=["built-in", "everything"])
def samples(request):
    """Two random messages of each type, as the official library has them."""
    schema = wirebook.schema.load(request.param) if request.param else builtin_schema()
    random = Random(2)
    return [
        (type, fill(official(name, schema)(), random, depth=2))
        for name, type in schema.messages.items()
        if not type.map_entry and not schema.files[type.file].is_dependency
        for _ in range(2)
    ]


def node_of(type, data):
    return Node.over(BytesSource(data), type)


def as_official(message):
    return json_format.MessageToDict(message, descriptor_pool=message.DESCRIPTOR.file.pool)


def mutated(data, random):
    """With its fields shuffled, doubled or joined by a stranger, or with a byte changed or lost."""
    fields = [data[span[START] : span[END]] for span in scan(BytesSource(data), 0, len(data))[0]]
    at = random.randrange(len(data) + 1)
    yield b"".join(random.sample(fields, len(fields)))
    yield b"".join(fields + random.sample(fields, len(fields) // 2))
    yield varint(4000, 1) + data + sized(4001, "new")
    yield data[:at]
    yield data[:at] + random.randbytes(1) + data[at + 1 :]
    yield data[:at] + b"\0" + data[at + 1 :]


def test_readers_equal_the_official_library(samples):
    counting = Counting()
    for type, message in samples:
        assert counting.message(
            node_of(type, message.SerializeToString(deterministic=True))
        ) == as_official(message)
    assert counting.general < len(samples) * 2 / 3  # Those with a group somewhere inside.


@pytest.mark.parametrize("kind", [JsonDecoder, PythonDecoder])
def test_readers_equal_the_general_path_on_unusual_and_damaged_bytes(samples, kind):
    quick, general, random = kind(), without_readers(kind), Random(3)
    for type, message in samples:
        for data in mutated(message.SerializeToString(deterministic=True), random):
            values = [repr(each.message(node_of(type, data))) for each in (quick, general)]
            assert values[0] == values[1], (type, data)


def test_a_message_taken_in_pieces_prints_as_it_does_whole(samples, monkeypatch):
    random, streaming = Random(4), StreamingJsonDecoder()
    cases = [
        node_of(type, data)
        for type, message in samples[::2]
        for sound in [message.SerializeToString(deterministic=True)]
        for data in (sound, *mutated(sound, random))
    ]
    whole = without_readers(JsonDecoder)
    expected = [json_text(whole.message(node)) for node in cases]
    monkeypatch.setattr(large, "READ_AT_ONCE", 16)
    monkeypatch.setattr(decoder, "READ_AT_ONCE", 16)
    assert ["".join(json_pieces(streaming.message(node))) for node in cases] == expected


def test_unknown_fields_are_reported_once_at_their_message_and_then_skipped():
    schema, said = wirebook.schema.load(LARGE), []
    items = sized(1, varint(1, 7)) * 3 + sized(1, varint(1, 8), varint(9, 1)) * 50
    counting = Counting(lambda node, code, _: said.append((code, node.place.start)))
    value = counting.message(node_of(schema.messages["large.Scene"], items))
    assert value == {"items": [{"id": 7}] * 3 + [{"id": 8}] * 50}
    assert (said, counting.general) == ([("left-out", 12)], 2)


def test_no_text_from_a_schema_is_in_a_readers_source(samples):
    conversion, vocabulary = JsonDecoder().conversion, set()
    for type, _ in samples:
        fields = [field for field in type.by_number.values() if field.kind != "group"]
        text = reader_source.ReaderSource(fields, conversion).text
        assert "'" not in text and '"' not in text
        vocabulary |= set(re.findall(r"[A-Za-z_]+", text))
    with open(reader_source.__file__) as own:  # noqa: PTH123
        assert vocabulary <= set(re.findall(r"[A-Za-z_]+", own.read()))


def test_names_that_look_like_code_are_only_keys(tmp_path):
    name = "'] = __import__('os').abort(); x['"
    (tmp_path / "odd.proto").write_text(
        f'syntax = "proto3"; message M {{ int32 data = 1 [json_name = "{name}"]; }}'
    )
    type = wirebook.schema.load(tmp_path).messages["M"]
    assert to_json(node_of(type, varint(1, 5))) == {name: 5}


@pytest.mark.parametrize(
    ("name", "filled"),
    [
        ("Scene", {"items": [{"id": n, "at": {"x": -n}} for n in range(9000)]}),
        ("Counts", {"by_word": {f"word {n}": n << 30 for n in range(9000)}}),
        ("Samples", {"reals": [math.nan, *map(math.tan, range(20_000))]}),
        ("Samples", {"integers": [(-7) ** (n % 23) for n in range(20_000)]}),
    ],
    ids=["list", "map", "floats", "varints"],
)
def test_decode_of_a_large_message_equals_the_official_librarys(tmp_path, name, filled):
    make = official(f"large.{name}", wirebook.schema.load(LARGE))
    data = (
        make(**filled).SerializeToString(deterministic=True) * 2
    )  # Lists join, and each key comes twice.
    (tmp_path / "m").write_bytes(data)
    result = run("decode", tmp_path / "m", "--schemas", LARGE, "--as", f"large.{name}")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.count('word 77"') <= 1
    assert json.loads(result.stdout) == as_official(make.FromString(data))


def test_decoding_first_changes_nothing_that_the_check_finds(samples, monkeypatch):
    for module in (large, decoder):
        monkeypatch.setattr(module, "READ_AT_ONCE", 400)
    for module in (stretches, validate, quick_check):
        monkeypatch.setattr(module, "STRETCH_BYTES", 400)
    random, vouched = Random(7), 0
    for type, message in samples[:: max(1, len(samples) // 100)]:
        data = message.SerializeToString(deterministic=True)
        fields = [
            data[span[START] : span[END]] for span in scan(BytesSource(data), 0, len(data))[0]
        ]
        for field in [each for each in fields if len(each) < 100][-4:]:
            many = field * (800 // len(field))
            for odd in [*mutated(field, random)][3:]:
                node, found = node_of(type, many + odd + many), []
                for _ in range(2):
                    found.append(Problems())
                    finish(
                        validate.Validator(node.source, found[-1]).check(type, 0, node.source.size)
                    )
                    JsonDecoder().message(node)
                assert list(found[0]) == list(found[1])
                vouched += bool(stretches.sound_stretches(node.source))
    assert vouched > 0


def test_a_decoded_stretch_is_not_taken_past_the_end_of_a_shorter_range():
    source = BytesSource(sized(1, varint(1, 7)) * 10)
    type = wirebook.schema.load(LARGE).messages["large.Scene"]
    [whole] = stretches.stretches(source, 0, 40)
    stretches.sound_stretches(source)[0] = type, whole
    assert next(stretches.stretches(source, 0, 40)) is whole
    assert [(each.end, each.occurrences) for each in stretches.stretches(source, 0, 12)] == [
        (12, 3)
    ]


def test_each_unknown_field_of_a_long_list_is_reported_once_and_hides_no_damage():
    newer = sized(1, varint(1, 7), varint(9, 1), sized(10, b"\xff"))
    data = newer * 3000 + sized(1, varint(11, 1)) + newer * 3000 + sized(1, b"\x52\x05ab") + newer
    problems = analysed(data, "large.Scene", wirebook.schema.load(LARGE)).problems
    assert [(problem.code, problem.path) for problem in problems] == [
        ("bad-length", "items[6001].#10"),
        *(("unknown-field", f"items[{at}].#{n}") for at, n in ((0, 9), (0, 10), (3000, 11))),
    ]


def test_a_cut_entry_deep_in_a_large_map_is_kept_apart():
    entries = [sized(1, sized(1, f"word {n}"), varint(2, n)) for n in range(9000)]
    entries[5000] = sized(1, b"\x0a\x09ke")
    value = to_json(
        node_of(wirebook.schema.load(LARGE).messages["large.Counts"], b"".join(entries))
    )
    assert (len(value["byWord"]), value["@truncated"]) == (8999, {"byWord": {"ke": None}})


def test_damage_deep_in_a_long_list_has_its_offset_and_index():
    item = sized(1, varint(1, 7), sized(2, "name"))
    data = item * 7000 + sized(1, sized(2, b"\xff")) + item * 7000
    [problem] = analysed(data, "large.Scene", wirebook.schema.load(LARGE)).problems
    assert (problem.code, problem.path) == ("bad-utf8", "items[7000].name")
    assert problem.offset == len(item) * 7000 + 2


def test_floats_are_shortened_as_the_official_library_does():
    random = Random(5)
    values = list(struct.unpack("<20000f", random.randbytes(80_000)))
    values += [random.gauss(0, 1) * 10 ** random.randint(-5, 6) for _ in range(20_000)]
    values += [n / 2**shift for n in range(-50, 2000) for shift in (0, 5, 11, 17)]
    values += [10.0**power for power in range(-6, 8)]
    values = list(struct.unpack(f"<{len(values)}f", struct.pack(f"<{len(values)}f", *values)))
    expected = repr([ToShortestFloat(v) if math.isfinite(v) else v for v in values])
    assert repr(shortest_float32s(values)) == expected
    assert repr(list(map(shortest_float32, values))) == expected


def test_without_a_schema_the_fast_path_guesses_as_the_general_one_does(samples, monkeypatch):
    random = Random(6)
    cases = [
        sized(1, data) + data
        for _, message in samples[::3]
        for sound in [message.SerializeToString(deterministic=True)]
        for data in (sound, *mutated(sound, random), random.randbytes(6))
    ]
    cases += [
        sized(1, group(2, varint(1, 1))) + sized(1, b"\x08\x80\x00") + sized(2, "\n\n" + "a" * 10),
        sized(1, varint(1, 1) * 600, varint(2**20, 1)) + sized(2, "a" * 5000, b"\xff"),
        tag(1, 5) + b"\0\0\xc0\x7f" + tag(2, 1) + struct.pack("<d", -0.0) + varint(3, 2**60),
    ]

    def printed():
        sources = [(BytesSource(data), 0, len(data)) for data in cases]
        return [(repr(guessed.guessed_json(*s)), [*prototext.guessed_lines(*s)]) for s in sources]

    quickly = printed()
    for module in (guessed, prototext):
        monkeypatch.setattr(module, "guessed_fields", lambda *_: None)
    assert quickly == printed()


def test_bytes_that_only_start_like_a_message_are_kept_whole():
    payload = varint(1, 1) * 600 + b"\x0f\x01"
    [record] = wirebook.open(sized(1, payload), as_="protobuf", layers="none").records()
    assert record == {"1": guessed.json_scalar(payload)}


@pytest.mark.parametrize(
    ("cut", "truncated"),
    [
        (b"\x0a\x01k\x12\x0bhello", {"k": "hello"}),
        (b"\x0a\x01k", {"k": None}),
        (b"\x0a\x05ke", {"ke": None}),
    ],
    ids=["in the value", "before the value", "in the key"],
)
def test_a_cut_map_entry_is_kept_apart_and_gets_no_default(tmp_path, cut, truncated):
    (tmp_path / "m.proto").write_text('syntax = "proto3"; message M { map<string, string> m = 1; }')
    data = sized(1, sized(1, "a"), sized(2, "b")) + b"\x0a\x10" + cut
    (tmp_path / "cut").write_bytes(data)
    options = (tmp_path / "cut", "--schemas", tmp_path, "--as", "M", "--layers", "none")
    result = run("decode", *options)
    assert result.exit_code == 1
    assert json.loads(result.stdout) == {"m": {"a": "b"}, "@truncated": {"m": truncated}}
    assert (next(filter(None, [*truncated.values(), *truncated]))) in run(
        "decode", *options, "--to", "text"
    ).stdout
    assert wirebook.open(data, tmp_path, "M", layers="none").get("m") == {"a": "b"}
