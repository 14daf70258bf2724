"""Two messages or streams, held against the official library's equality."""

import gzip
import json
from random import Random

import pytest

import wirebook
import wirebook.schema
from support import shared
from support.command_line import run
from support.documents import analysed, encode, official
from support.examples import example, tfrecord
from support.random_messages import _scalar, fill
from support.samples import builtin_samples, write_sample
from support.wire import group, sized, varint
from wirebook_explorer.comparing.alignment import gaps
from wirebook_explorer.comparing.documents import compare
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.wire.scan import END, NUMBER, START, scan

NODE = "tensorflow.NodeDef"


def compared(old, new, as_, schema=None, **tolerance):
    documents = (analysed(each, as_, schema, layers="none") for each in (old, new))
    return finish(compare(*documents, Tolerance(**tolerance), whole_folders=True))


def listed(result):
    return [change[:4] for change in result.changes]


def shuffled(data, random):
    """Its fields in another order. Those of one number keep theirs."""
    spans = scan(BytesSource(data), 0, len(data))[0]
    ranks = {span[NUMBER]: random.random() for span in spans}
    return b"".join(data[s[START] : s[END]] for s in sorted(spans, key=lambda s: ranks[s[NUMBER]]))


def mutate(message, random, path=""):
    """Change one value somewhere. Returns the paths that may be reported, or None."""
    fields = [f for f, _ in message.ListFields() if not f.is_extension and not f.is_required]
    if not fields:
        return None
    field = random.choice(fields)
    value, path = getattr(message, field.name), f"{path}.{field.name}".lstrip(".")
    if field.message_type and field.message_type.GetOptions().map_entry:
        key = random.choice(sorted(value))
        path += f"[{json.dumps(key, ensure_ascii=False)}]"
        if field.message_type.fields[1].message_type and random.random() < 0.7:
            return mutate(value[key], random, path)
        del value[key]
        return [path]
    if field.is_repeated:
        index, before = random.randrange(len(value)), list(map(repr, value))
        if field.message_type and random.random() < 0.7:
            return mutate(value[index], random, f"{path}[{index}]")
        del value[index]
        after = list(map(repr, value))
        return [f"{path}[{n}]" for n in range(len(before)) if before[:n] + before[n + 1 :] == after]
    if field.message_type:
        return mutate(value, random, path)
    setattr(message, field.name, _scalar(field, random))
    return [path]


@pytest.mark.parametrize(
    "name",
    ["acme.shop.v1.Order", "acme.shop.v1.Scalars", "acme.legacy.FrameIndex", "acme.modern.Reading"],
)
def test_a_mutation_is_reported_at_its_path_and_nothing_else_is(name):
    schema = wirebook.schema.load(shared.ROOT / "tests/fixtures/everything")
    type, verdicts = official(name, schema), set()
    for seed in range(80):
        random = Random(seed)
        old = fill(type(), random, depth=3)
        new = type.FromString(old.SerializeToString())
        paths = mutate(new, random)
        if not (old.ByteSize() and new.ByteSize()):
            continue
        encoded = old.SerializeToString(), shuffled(new.SerializeToString(), random)
        result = compared(*encoded, name, schema)
        assert result.same == (old == new), seed
        assert len(result.changes) == (old != new), seed
        assert all(change.path in paths for change in result.changes), seed
        verdicts.add(result.same)
    assert verdicts == {True, False}


def test_alignment_accounts_for_every_element():
    random = Random(0)
    for _ in range(2000):
        old, new = ([random.randrange(4) for _ in range(random.randrange(9))] for _ in "ab")
        rebuilt = list(old)
        for olds, news in reversed(gaps(old, new)):
            rebuilt[olds.start : olds.stop] = new[news.start : news.stop]
        assert rebuilt == new


def test_packing_makes_no_difference_and_is_named():
    packed, unpacked = sized(3, b"\1\2"), varint(3, 1) + varint(3, 2)
    result = compared(packed, unpacked, "tensorflow.AttrValue.ListValue")
    assert (result.same, result.only_encoding) == (True, True)
    assert not compared(packed, packed, "tensorflow.AttrValue.ListValue").only_encoding


def test_a_change_leads_to_its_bytes_on_both_sides():
    old, new = encode(NODE, 'op: "Add"'), encode(NODE, 'name: "n" op: "Mul"')
    _, change = sorted(compared(old, new, NODE).changes)
    assert change[:4] == ("op", "changed", "Add", "Mul")
    found = [data[at.start : at.end] for data, at in zip((old, new), change.places, strict=True)]
    assert found == [sized(2, b"Add"), sized(2, b"Mul")]


def test_unknown_fields_count_as_they_do_for_the_official_library():
    one, two = varint(1, 1), varint(2, 2)
    tails = [b"", varint(90, 1), varint(90, 2), varint(90, 1) * 2, varint(90, 1) + varint(91, 1)]
    tails += [varint(91, 1) + varint(90, 1), sized(90, one, two), sized(90, two, one)]
    tails += [group(90, one + two), group(90, two + one)]
    messages, parse = (
        [encode(NODE, 'op: "Add"') + tail for tail in tails],
        official(NODE).FromString,
    )
    for old in messages:
        for new in messages:
            assert compared(old, new, NODE).same == (parse(old) == parse(new)), (old, new)


def test_without_a_schema_paths_go_by_number():
    old = varint(1, 5) + sized(2, varint(1, 1), sized(2, b"text"))
    new = sized(2, sized(2, b"next"), varint(1, 1)) + varint(1, 5)
    assert listed(compared(old, new, "protobuf")) == [("#2.#2", "changed", "text", "next")]
    result = compared(old, new.replace(b"next", b"text"), "protobuf")
    assert result.same
    assert "With no schema" in result.notes[0]


def test_an_insertion_beside_a_change_is_two_changes():
    def graph(*nodes):
        return encode(
            "tensorflow.GraphDef", " ".join(f'node {{ name: "{n}" op: "{o}" }}' for n, o in nodes)
        )

    result = compared(
        graph("aA", "bB", "cC", "dD"), graph("aA", "xX", "bZ", "cC"), "tensorflow.GraphDef"
    )
    assert [change[:2] for change in result.changes] == [
        ("node[1]", "added"),
        ("node[1].op", "changed"),
        ("node[3]", "removed"),
    ]


def test_tolerances_apply_to_real_numbers_only():
    name = "tensorflow.AttrValue.ListValue"
    old, new = encode(name, "f: [1, nan, inf] i: 1"), encode(name, "f: [1.01, nan, inf] i: 2")
    assert [change.path for change in compared(old, new, name).changes] == ["i[0]", "f[0]"]
    assert [change.path for change in compared(old, new, name, atol=5).changes] == ["i[0]"]


def test_streams_compare_record_by_record_whatever_their_layers():
    records = [example(id=n, label=n % 3) for n in range(50)]
    assert wirebook.compare(tfrecord(records), gzip.compress(tfrecord(records)))["only_encoding"]
    changed = [*records[:5], example(id=99, label=7), *records[5:30], *records[31:]]
    changes = wirebook.compare(tfrecord(records), tfrecord(changed))["changes"]
    assert [(c["path"], c["change"]) for c in changes] == [("[5]", "added"), ("[30]", "removed")]


@pytest.mark.parametrize("id", builtin_samples())
def test_each_sample_is_itself_until_a_file_is_cut_or_added(id, tmp_path):
    old, new = (write_sample(id, tmp_path / side) for side in "ab")
    assert run("compare", old, new).stdout == "The same, byte for byte.\n"
    for path in sorted(path for path in new.rglob("*") if path.is_file()):
        data = path.read_bytes()
        path.write_bytes(data[:-2])
        assert run("compare", old, new).exit_code, path
        path.write_bytes(data)
    (new / "notes.md").write_text("Notes.")
    assert run("compare", old, new).exit_code


@pytest.mark.parametrize(
    "data", [b"", b"\x89PNG\r\n\x1a\n" + bytes(20), tfrecord([example(id=1)] * 3)[:-3]]
)
def test_what_is_damaged_is_not_even_the_same_as_itself(data, tmp_path):
    (tmp_path / "file").write_bytes(data)
    result = run("compare", tmp_path / "file", tmp_path / "file")
    assert (result.exit_code, result.stdout[:12]) == (1, "Not the same")
    assert "error: " in result.stderr


def test_wrong_usage():
    assert run("compare", "-", "-").exit_code == 2
    assert "--atol must be" in run("compare", "a", "b", "--atol", "nan").stderr
