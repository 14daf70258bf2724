"""A damaged file keeps its format, and the problem says where and why."""

import gzip
import zlib
from random import Random

import pytest

from support.documents import analysed, builtin_schema
from support.graphs import GRAPH_NODES, GRAPH_TEXT, graph_bytes
from support.wire import sized, varint
from wirebook_explorer.framing import delimited, grpc, tfrecord

DATA = graph_bytes()
LAST_NODE = DATA.index(b"layer_7") - 4


@pytest.mark.parametrize(
    ("data", "code", "offset", "words"),
    [
        (DATA[: LAST_NODE + 20], "truncated", LAST_NODE, "where 18 are available"),
        (DATA + b"\n", "trailing-bytes", len(DATA), "newline"),
        (DATA + b"\r\n", "trailing-bytes", len(DATA), "newline"),
        (DATA + bytes(512), "zero-filled", len(DATA), "512 zero bytes"),
        (DATA + b"\xffjunk\xff" * 3, "bad-tag", len(DATA), "appended"),
        (DATA.replace(b"\n", b"\r\n"), "line-endings", 0, "line-ending"),
        (DATA.replace(b"layer_7", b"lay\xffr_7"), "bad-utf8", LAST_NODE + 2, "node[8].name"),
        (DATA.replace(b"layer_7", b"layer 7"), "breaks-rule", LAST_NODE + 2, "whitespace"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_explained(data, code, offset, words):
    document = analysed(data)
    assert (document.file.format_id, document.summary()["nodes"]) == ("tf-graphdef", GRAPH_NODES)
    [problem] = document.problems
    assert (problem.severity, problem.code, problem.offset) == ("error", code, offset)
    assert words in problem.message


def test_a_cut_names_its_field():
    assert analysed(DATA[: LAST_NODE + 20]).problems[0].path == "node[8]"


def test_a_cut_foreign_message_is_still_protobuf():
    data = varint(1, 4) + sized(2, sized(1, "some name"), sized(3, "a longer piece of text")) * 3
    document = analysed(data[:-5])
    assert (document.file.format_id, document.problems[0].code) == ("protobuf", "truncated")


@pytest.mark.parametrize("length", [9000, 30_000])
def test_a_few_chance_frames_do_not_make_a_cut_message_a_stream(length):
    document = analysed(builtin_schema().descriptors[:length])
    assert (document.file.format_id, document.file.layers) == ("descriptor-set", [])


def test_the_end_of_a_foreign_message_does_not_name_it():
    assert analysed(bytes(32) + builtin_schema().descriptors[32:]).file.format is None


@pytest.mark.parametrize("framing", [delimited, grpc])
@pytest.mark.parametrize(
    ("damage", "records"),
    [(lambda data: data[:200], 0), (lambda data: data[:450] + b"\xff" * 100 + data[550:], 1)],
    ids=["cut in the first message", "second length overwritten"],
)
def test_a_damaged_stream_keeps_its_format(framing, damage, records):
    document = analysed(damage(framing.frame(DATA) * 3))
    assert (document.file.format_id, document.problems[0].severity) == ("tf-graphdef", "error")
    assert document.record_count >= records


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("model.onnx", varint(1, 10) + sized(2, "pytorch") + sized(7, bytes(64))),
        ("input_0.pb", varint(1, 2) + varint(1, 7) + varint(2, 1) + sized(9, bytes(24))),
        ("keras_metadata.pb", sized(1, varint(2, 1), sized(3, b"r\xefot"), sized(4, "layer")) * 3),
    ],
)
def test_a_name_does_not_make_a_sound_message_a_damaged_file_of_ours(name, data):
    document = analysed({name: data})
    assert (document.file.format_id, document.problems) == ("protobuf", [])
    assert document.file.reasons[1].startswith("Not ")


def test_two_flaws_in_a_large_graph_do_not_make_it_a_tensor_with_one():
    data = (DATA[: DATA.rindex(b"\x22")] * 60).replace(b"layer_7", b"layer 7", 2)
    assert analysed(data + sized(2, b"\x0a\x00")).file.format_id == "tf-graphdef"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_is_read_up_to_a_hole(encoding):
    start = GRAPH_TEXT.index('layer_3/Mul" op')
    text = GRAPH_TEXT[:start] + "\0" * 64 + GRAPH_TEXT[start + 64 :]
    document = analysed(text.encode(encoding))
    [problem] = document.problems
    assert (problem.code, problem.line, problem.column) == ("zero-filled", 21, 10)
    assert document.file.format_id == "tf-graphdef"
    assert document.file.root["node"][3]["name"] == "layer_2/Mul"


@pytest.mark.parametrize(("stray", "words"), [("\0", "U+0000"), ("\x02", "U+0002")])
def test_a_control_character_in_text_is_named(stray, words):
    document = analysed(GRAPH_TEXT.replace('op: "Mul"', f'{stray}op: "Mul"', 1).encode())
    [problem] = document.problems
    assert (problem.code, problem.line, problem.column) == ("bad-text", 9, 23)
    assert words in problem.message
    assert document.file.format_id == "tf-graphdef"


INDENTED = "# A graph.\n" + "".join(
    f'node {{\n  name: "n{n}"\n  op: "Relu"\n}}\n' for n in range(6)
)


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "resumption", "names"),
    [
        ('"n2"', "\0" * 9, "zero-filled", 11, 14, "01-345"),
        ("A graph.", "\0" * 9, "zero-filled", 1, 2, "012345"),
        ("# A", "\2 A", "bad-text", 1, 2, "012345"),
        ('name: "n2"', "name: \2", "bad-text", 11, 14, "01-345"),
    ],
)
def test_indented_text_resumes_at_the_margin(old, new, code, line, resumption, names):
    document = analysed(
        INDENTED.replace(old, new).encode(),
        **({"as_": "tf-graphdef", "layers": "text"} if line == 1 else {}),
    )
    [problem] = document.problems
    assert (document.file.format_id, problem.code, problem.line) == ("tf-graphdef", code, line)
    assert f"resumes at line {resumption}." in problem.message
    assert "".join(node["name"][1:] or "-" for node in document.file.root["node"]) == names


def test_text_with_a_control_character_and_a_byte_that_is_not_utf8_keeps_its_format():
    data = INDENTED.encode().replace(b'"n2"', b'"\xee2"').replace(b'"n4"', b'\x02n4"')
    document = analysed(data)
    assert document.file.format_id == "tf-graphdef"
    assert {(p.code, p.line) for p in document.problems} == {("bad-encoding", 11), ("bad-text", 19)}


def test_a_cut_message_that_holds_text_format_is_not_text():
    data = varint(1, 3) + sized(90, INDENTED * 20)
    assert "text" not in analysed(data[:-100]).file.layers


def test_each_mistake_in_text_is_reported():
    document = analysed(INDENTED.replace('"n1"', "1").replace('"n4"', "4").encode())
    assert [problem.line for problem in document.problems] == [7, 19]


def test_a_colour_code_within_a_string_is_no_mistake():
    text = INDENTED.replace('op: "Relu"', 'op: "A" attr { key: "s" value { s: "\x1b[0m" } }', 1)
    assert not analysed(text.encode()).problems


def test_a_damaged_gzip_signature_is_not_guessed_at():
    assert analysed(b"\x1b" + gzip.compress(DATA, mtime=0)[1:]).file.format_id == "unknown"


@pytest.mark.parametrize("compress", [gzip.compress, zlib.compress])
def test_converted_line_endings_in_compressed_data_are_undone(compress):
    records = [DATA + sized(1, sized(1, Random(n).randbytes(400).hex())) for n in range(9)]
    packed = compress(b"".join(map(tfrecord.frame, records)))
    document = analysed(packed.replace(b"\n", b"\r\n"))
    assert (document.file.layers[0], document.record_count) == ("crlf", 9)
    assert [(p.code, p.offset) for p in document.problems] == [("line-endings", packed.index(10))]


def test_windows_text_stored_as_it_is_in_gzip_is_sound():
    document = analysed(gzip.compress(GRAPH_TEXT.replace("\n", "\r\n").encode(), 0, mtime=0))
    assert (document.file.layers, document.problems) == (["gzip", "text"], [])


def test_zeros_in_a_sound_message_that_starts_with_long_text_are_no_hole():
    document = analysed(sized(1, "word " * 1000) + sized(90, bytes(64)))
    assert (document.file.format_id, document.problems) == ("protobuf", [])


def test_what_cannot_be_decompressed_at_all_says_only_that():
    packed = gzip.compress(tfrecord.frame(DATA) * 20)
    document = analysed({"train.tfrecord.gz": packed[:12] + bytes(40) + packed[52:]})
    assert (document.file.format_id, document.file.layers) == ("unknown", ["gzip"])
    assert [problem.code for problem in document.problems] == ["bad-compression"]


def test_a_declared_length_is_not_trusted():
    document = analysed(DATA + b"\x0a\xff\xff\xff\xff\x7f")
    assert "34,359,738,367 bytes where 0 are available" in document.problems[0].message


def test_a_folder_reports_the_shard_that_is_not_one(tmp_path):
    example = sized(1, sized(1, sized(1, "x"), sized(2, sized(3, sized(1, b"\1")))))
    (tmp_path / "a.tfrecord").write_bytes(b"version https://git-lfs.github.com/spec/v1\nsize 5\n")
    (tmp_path / "b.tfrecord").write_bytes(tfrecord.frame(example))
    (tmp_path / "c.tfrecord").write_bytes(b"")
    (tmp_path / "README.txt").write_text("Notes on the data.")
    document = analysed(tmp_path)
    assert (document.file.format_id, document.record_count) == ("tfrecord", 1)
    assert [(p.file, p.severity) for p in document.problems] == [
        ("a.tfrecord", "error"),
        ("c.tfrecord", "warning"),
    ]
