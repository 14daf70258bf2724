import gzip
from pathlib import Path

import pytest
from google.protobuf import json_format, text_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from support import protos
from support.protos import mistakes
from wirebook.schema import load

FILES = {
    "api/a.proto": 'import "b.proto"; import "google/protobuf/timestamp.proto";\n'
    "// Meant.\nmessage A { B b = 1; google.protobuf.Timestamp at_time = 2; }",
    "api/b.proto": "message B {}",
}
BUF_MARKS = {False: bytes.fromhex("d2f603 02 0800"), True: bytes.fromhex("d2f603 02 0801")}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    root = protos.write(tmp_path_factory.mktemp("set"), FILES)
    options = "--include_imports", "--include_source_info"
    return protos.protoc(root / "set", [root / "api"], ["a.proto"], *options).SerializeToString()


def loaded(data, *includes):
    Path("set.binpb").write_bytes(data)
    return load(Path("set.binpb"), includes)


def dependencies(schema):
    return {name for name, file in schema.files.items() if file.is_dependency}


def test_a_set_gives_the_same_schema_as_its_sources(write, whole):
    from_sources = load(write(FILES) / "api")
    assert loaded(whole).messages["A"].doc == "Meant."
    assert dependencies(loaded(whole)) == {"google/protobuf/timestamp.proto"}
    assert loaded(whole).fields.keys() == from_sources.fields.keys()


def test_a_set_may_be_compressed_json_reordered_or_doubled(whole):
    parsed = FileDescriptorSet.FromString(whole)
    backwards = FileDescriptorSet(file=parsed.file[::-1]).SerializeToString()
    as_json = json_format.MessageToJson(parsed).encode()
    for data in (gzip.compress(whole), as_json, backwards, whole * 2):
        assert loaded(data).fields["A.at_time"].message.fields[0].name == "seconds"


def test_part_of_a_gzipped_set_does_not_pass_for_the_whole(whole, monkeypatch):
    first_file = FileDescriptorSet(file=FileDescriptorSet.FromString(whole).file[:1])
    stored = gzip.compress(whole, compresslevel=0)
    [cut] = mistakes(loaded, stored[: stored.index(whole) + first_file.ByteSize()])
    assert "cut short" in cut
    monkeypatch.setattr(
        "wirebook_explorer.linker.descriptor_sets._LARGEST_SET", first_file.ByteSize()
    )
    [large] = mistakes(loaded, stored)
    assert "more than 1 GiB" in large


def test_buf_says_which_files_are_imports(whole):
    image = FileDescriptorSet.FromString(whole)
    for file in image.file:
        file.MergeFromString(BUF_MARKS[file.name != "a.proto"])
    schema = loaded(image.SerializeToString())
    assert dependencies(schema) == {"b.proto", "google/protobuf/timestamp.proto"}


def test_a_set_without_imports_or_comments_is_completed(write):
    root = write(FILES)
    bare = protos.protoc(root / "bare", [root / "api"], ["a.proto"]).SerializeToString()
    assert mistakes(loaded, bare) == [
        'set.binpb: a.proto imports "b.proto", which is not in this descriptor set; make the set '
        "with --include_imports, or add the folder that holds the file with -I "
        "(--allow-missing goes on without it)"
    ]
    schema = loaded(bare, Path("api"))
    assert dependencies(schema) == {"b.proto", "google/protobuf/timestamp.proto"}
    assert (schema.messages["A"].doc, schema.messages["A"].line) == ("", 0)


def handmade(text):
    return text_format.Parse(text, FileDescriptorSet()).SerializeToString()


def test_relative_type_names_are_resolved():
    schema = loaded(
        handmade("""file { name: "a.proto" package: "p" message_type { name: "A"
        field { name: "next_one" number: 1 type: TYPE_MESSAGE type_name: "A" } } }""")
    )
    field = schema.fields["p.A.next_one"]
    assert (field.message, field.json_name) == (schema.messages["p.A"], "nextOne")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", "this file is empty"),
        (gzip.compress(b""), "this file is empty"),
        (b"<html>", "neither a .proto file nor a whole descriptor set"),
        (b'{"error": 404}', "neither a .proto file"),
        (b"\x1f\x8bnot gzip", "neither a .proto file"),
        (b"\n\x03\n\x01\xff", "neither a .proto file"),
        (handmade('file { name: "a.proto" dependency: "a.proto" }'), "a.proto -> a.proto"),
        (
            handmade('file { name: "a.proto" message_type { name: "A" } enum_type { name: "A" } }'),
            "the protobuf library rejects a.proto",
        ),
    ],
)
def test_what_is_not_a_sound_set_is_refused(data, expected):
    [mistake] = mistakes(loaded, data)
    assert mistake.startswith("set.binpb: ") and expected in mistake
