"""Which of the files that a visitor hands over are schemas."""

import gzip
import io
import zipfile

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from support.shell import GRAPH
from wirebook_explorer.browser.schema_files import find_schemas
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource

TEXT = "// Café\nmessage A { optional int32 n = 1; }"
PROTO = TEXT.encode()
DESCRIPTORS = FileDescriptorSet(file=[{"name": "a.proto", "message_type": [{"name": "A"}]}])
SET = DESCRIPTORS.SerializeToString()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def found_in(files, way):
    return finish(find_schemas([BytesSource(data, name) for name, data in files.items()], way))


@pytest.mark.parametrize(
    ("way", "files", "schemas", "rest"),
    [
        ("drop", {"a.proto": PROTO, "a.bin": GRAPH}, ["a.proto"], ["a.bin"]),
        ("drop", {"p/A.PROTO": PROTO, "p/.git/b.proto": PROTO}, ["p/A.PROTO"], []),
        ("drop", {"binary.proto": GRAPH}, [], ["binary.proto"]),
        ("drop", {"text.proto": b'name: "message A {"'}, [], ["text.proto"]),
        (
            "drop",
            {"p.zip": zipped({"a.proto": PROTO, "__MACOSX/._a.proto": b"\0"})},
            ["p.zip/a.proto"],
            [],
        ),
        (
            "drop",
            {"p.zip": zipped({"a.proto": PROTO, "a.bin": GRAPH})},
            ["p.zip/a.proto"],
            ["p.zip"],
        ),
        ("drop", {"set": SET}, ["set"], []),
        ("drop", {"set": gzip.compress(SET)}, ["set"], []),
        ("drop", {"set": json_format.MessageToJson(DESCRIPTORS).encode()}, ["set"], []),
        ("choice", {"set": SET}, [], ["set"]),
        ("paste", {"text": PROTO}, ["text.proto"], []),
        ("paste", {"text": b'message { name: "a" }'}, [], ["text"]),
        ("schemas", {"a.txt": PROTO}, ["a.txt.proto"], []),
    ],
)
def test_schemas_are_told_from_data(way, files, schemas, rest):
    found = found_in(files, way)
    assert ([*found.texts, *found.sets], found.rest) == (schemas, rest)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_is_read_as_editors_save_it(encoding):
    assert found_in({"a.proto": TEXT.encode(encoding)}, "drop").texts == {"a.proto": TEXT}


def test_data_chosen_as_a_schema_is_refused():
    with pytest.raises(InputError, match=r"no descriptor set in a\.bin"):
        found_in({"a.bin": GRAPH}, "schemas")
