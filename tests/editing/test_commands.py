"""`wirebook edit` and `wirebook encode`."""

import gzip
import json
import struct
import zipfile

import pytest

from support import declared
from support.command_line import inspect, run
from support.documents import encode
from support.wire import group, sized, tag, varint

NODE = "tensorflow.NodeDef"


def edit(data, *options, as_=NODE):
    return run("edit", "-", "--as", as_, "--layers", "none", *options, "-o", "-", input=data)


def edited(data, *options, as_=NODE):
    result = edit(data, *options, as_=as_)
    assert result.exit_code == 0, result.output
    return result.stdout_bytes


def test_only_the_field_and_the_lengths_around_it_change():
    def node(size):
        value = b"\x18\x85\x80\x00" + varint(99, 1) + sized(2, "s" * size)
        entry = sized(2, value) + sized(1, "k")
        padded_length = bytes([len(entry) | 0x80, 0x80, 0])
        return (
            sized(2, "Op")
            + group(77, varint(1, 1))
            + tag(5, 2)
            + padded_length
            + entry
            + sized(1, "n")
        )

    assert edited(node(1), "--set", 'attr["k"].s="sssss"') == node(5)
    assert edited(node(1), "--set", 'name="n"') == edited(node(1)) == node(1)


def test_a_file_is_edited_in_its_own_place(tmp_path):
    def node(op):
        return sized(1, "n" * 70_000) + sized(2, op) + sized(3, "i" * 70_000)

    (path := tmp_path / "node.pb").write_bytes(node("Add"))
    assert run("edit", path, "--as", NODE, "--set", 'op="MatMul"', "-o", path).exit_code == 0
    assert path.read_bytes() == node("MatMul")


def test_edits_are_made_in_the_order_given():
    data = encode(NODE, 'input: ["a", "b"]')
    assert edited(data, "--clear", "input[0]", "--set", 'input[1]="c"') == encode(
        NODE, 'input: ["b", "c"]'
    )
    assert edited(data, "--set", 'input[1]="c"', "--clear", "input[0]") == encode(
        NODE, 'input: "c"'
    )


def test_a_streams_record_is_replaced_or_removed():
    options = ("--as", NODE, "--layers", "delimited", "--set", '[1]={name: "c"}', "--clear", "[0]")
    result = run(
        "edit", "-", *options, "-o", "-", input=b"\3" + sized(1, "a") + b"\3" + sized(2, "b")
    )
    assert result.stdout_bytes == b"\3" + sized(1, "c")


def test_a_path_makes_what_it_goes_through():
    options = (
        "--set",
        'attr["a=b"].shape.dim[0].size=-1',
        "--clear",
        "experimental_debug_info.original_node_names",
    )
    assert edited(b"", *options) == encode(
        NODE, 'attr { key: "a=b" value { shape { dim { size: -1 } } } }'
    )


def test_a_path_goes_into_an_any_and_into_held_bytes():
    def profile(thread):
        extra = rf'extra {{ type_url: "x/prof.Sample" value: "\020\00{thread}" }}'
        return declared.encoded(extra + declared.packet("SAMPLE", varint(2, thread)))

    options = (
        "--schemas",
        declared.FOLDER,
        "--set",
        "extra.thread=7",
        "--set",
        "packets[0].payload.thread=7",
    )
    assert edited(profile(6), *options, as_="prof.Profile") == profile(7)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--set", "#1=300"), varint(1, 300) + sized(2, varint(1, 1)) + sized(2, "hi")),
        (
            ("--set", "2[0].1=true", "--set", '2[1]="yo"', "--clear", "1"),
            sized(2, varint(1, 1)) + sized(2, "yo"),
        ),
        (
            ("--clear", "#2", "--set", "#3.#1=1.5f"),
            varint(1, 1) + sized(3, tag(1, 5) + struct.pack("<f", 1.5)),
        ),
        (("--clear", "#2[0]", "--set", "#1[1]=2"), varint(1, 1) + varint(1, 2) + sized(2, "hi")),
    ],
)
def test_without_a_schema_fields_go_by_number(options, expected):
    data = varint(1, 1) + sized(2, varint(1, 1)) + sized(2, "hi")
    assert edited(data, *options, as_="protobuf") == expected


def test_a_number_without_a_schema_keeps_its_wire_type():
    before, after = (tag(1, 5) + struct.pack("<f", number) for number in (1.5, 2))
    assert edited(before, "--set", "1=2", as_="protobuf") == after
    assert edit(varint(1, 1), "--set", '1="text"', as_="protobuf").exit_code == 1


@pytest.mark.parametrize(
    ("assignment", "reason"),
    [
        ("name=5", "name is string"),
        ("name=hello", 'as in "hello"'),
        (r'name="\377"', "valid UTF-8"),
        ('name="a" op: "b"', "nothing after the value"),
        ('name=["a"]', "not a list"),
        ('nme="a"', "Did you mean name?"),
        ('input[3]="a"', "To add one, use [0]"),
        ("name.x=1", "not a message"),
        ('attr["k"].i=9223372036854775808', "int64"),
        ('attr["k"].type=DT_FLOT', "DT_FLOT"),
        ("attr[1].i=1", "key is string"),
    ],
)
def test_a_wrong_edit_is_refused_and_the_file_is_untouched(tmp_path, assignment, reason):
    (path := tmp_path / "node.pb").write_bytes(data := encode(NODE, 'name: "n"'))
    result = run("edit", path, "--as", NODE, "--set", 'op="Add"', "--set", assignment, "-o", path)
    assert result.exit_code == 1
    assert reason in " ".join(result.stderr.split())
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (data, [path])


def test_an_archive_is_not_replaced_by_its_member(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("graph.pb", encode("tensorflow.GraphDef", 'node { name: "a" op: "NoOp" }'))
    assert run("edit", path, "--set", 'node[0].name="b"', "-o", path).exit_code == 2
    assert zipfile.is_zipfile(path)


@pytest.mark.heavy
def test_tensorflow_reads_a_changed_label_in_a_gzipped_tfrecord(tmp_path):
    import tensorflow as tf

    rows = "\n".join(
        json.dumps({"features": {"feature": {"label": {"int64List": {"value": [n]}}}}})
        for n in range(3)
    )
    path = tmp_path / "rows.gz"
    run(
        "encode",
        "-",
        "--as",
        "tensorflow.Example",
        "--wrap",
        "gzip,tfrecord",
        "-o",
        path,
        input=rows,
    )
    run("edit", path, "--set", '[1].features.feature["label"].int64_list.value=[700]', "-o", path)
    examples = map(
        tf.train.Example.FromString, tf.data.TFRecordDataset(str(path), "GZIP").as_numpy_iterator()
    )
    assert [each.features.feature["label"].int64_list.value[0] for each in examples] == [0, 700, 2]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('name: "a"\nnme: "b"', "2:1"),
        ('{"name": 5}', "name"),
        ('name: "a', "1:7"),
        ("CgFh", "1:1"),
    ],
)
def test_encode_writes_nothing_from_text_with_a_mistake(tmp_path, text, reason):
    result = run("encode", "-", "--as", NODE, "-o", tmp_path / "out", input=text)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert reason in result.stderr


def test_encode_asks_for_a_framing_for_several_messages():
    result = run("encode", "-", "--as", NODE, "-o", "-", input='{"name": "a"}\n{"name": "b"}\n')
    assert (result.exit_code, "delimited" in result.stderr) == (2, True)


def test_encode_compresses_a_calls_messages():
    data = run(
        "encode", "-", "--as", NODE, "--wrap", "grpc,gzip", "-o", "-", input='name: "a"'
    ).stdout_bytes
    assert (data[0], gzip.decompress(data[5:])) == (1, encode(NODE, 'name: "a"'))


def test_encode_uses_a_formats_own_signature_and_layers(tmp_path):
    settings = 'id = "profile"\nsignature = "5052"\nlayers = ["gzip"]'
    schemas = declared.edited(tmp_path / "s", ('id = "profile"', settings))
    options = ("--schemas", schemas, "--as", "profile", "-o", "-")
    data = run("encode", "-", *options, input=declared.PROFILE).stdout_bytes
    assert (data[:2], gzip.decompress(data[2:])) == (b"PR", declared.encoded())
    assert inspect("-", "--schemas", schemas, input=data)[1]["layers"] == ["signature", "gzip"]
