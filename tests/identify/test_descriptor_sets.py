"""A descriptor set opened as data, and messages that only resemble one."""

import gzip

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from support import protos
from support.command_line import inspect
from support.protos import AWKWARD_TEXT


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    output = tmp_path_factory.mktemp("set") / "set"
    flags = ("--include_imports", "--include_source_info")
    return protos.protoc(output, [AWKWARD_TEXT], ["new.proto"], *flags)


def test_what_protoc_writes_is_named_in_any_form(compiled):
    binary = compiled.SerializeToString()
    alone = FileDescriptorSet(file=compiled.file[-1:]).SerializeToString()
    as_json = json_format.MessageToJson(compiled).encode()
    for data in (binary, alone, gzip.compress(binary), as_json):
        status, found = inspect("-", input=data)
        assert (status, found["format"]) == (0, "descriptor-set")


def test_its_files_are_listed_even_if_it_is_cut_short(compiled):
    data, names = compiled.SerializeToString(), [file.name for file in compiled.file]
    for given in (data, data[:-5]):
        assert inspect("-", input=given)[1]["summary"]["labels"] == {"file": names}


@pytest.mark.parametrize(
    "files",
    [
        [{"name": "alice", "package": "admin"}],
        [{"name": "a.proto"}, {"name": "b.proto"}],
        [{"name": "a.proto", "package": "3 lines changed", "syntax": "proto3"}],
        [{"name": "notes.txt", "message_type": [{"name": "A"}], "syntax": "proto3"}],
    ],
    ids=["pairs of words", "a list of names", "a report", "another kind of file"],
)
def test_a_lookalike_is_not_claimed(files):
    _, found = inspect("-", input=FileDescriptorSet(file=files).SerializeToString())
    assert found["format"] == "protobuf"
