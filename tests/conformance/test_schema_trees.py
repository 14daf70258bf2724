"""Real schema trees link, print and decode as protoc and the official library have them."""

import json
from random import Random
from types import SimpleNamespace

import pytest
from google.protobuf import json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FeatureSet, FieldDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

import wirebook.schema
from support import protos
from support.random_messages import fill
from support.sites import contents
from wirebook.schema.imports.gathering import well_known_folder
from wirebook.schema.sync.plan import plan_sync
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import to_json

# What Wirebook is given, and the import roots that protoc has to be told.
TREES = {
    "everything": lambda: (
        protos.EVERYTHING,
        [protos.EVERYTHING / "third_party", protos.EVERYTHING],
    ),
    "protobuf": lambda: (well_known_folder() / "google" / "protobuf", []),
    "googleapis": lambda: (protos.googleapis(), [protos.googleapis().parent]),
}


@pytest.fixture(scope="module", params=TREES)
def tree(request, tmp_path_factory):
    source, roots = TREES[request.param]()
    schema = wirebook.schema.load(source)
    output = tmp_path_factory.mktemp("tree") / "set"
    files = protos.protoc(output, roots, schema.files, "--include_imports", "--retain_options").file
    pool = DescriptorPool()
    for file in files:
        pool.Add(file)
    return SimpleNamespace(source=source, schema=schema, files=files, pool=pool)


def test_every_file_is_found_without_being_told_the_root(tree):
    found = set(wirebook.schema.source_files(tree.source).values())
    assert found >= set(tree.source.rglob("*.proto"))


def test_resolved_features_equal_the_official_librarys(tree):
    for name, ours in tree.schema.fields.items():
        find = tree.pool.FindExtensionByName if ours.extendee else tree.pool.FindFieldByName
        theirs = find(name)
        verifies = theirs._GetFeatures().utf8_validation == FeatureSet.VERIFY
        assert (
            *(name, ours.number, f"TYPE_{ours.kind.upper()}", ours.repeated, ours.required),
            *(ours.packed, ours.has_presence, ours.checks_utf8, ours.default is not None),
        ) == (
            *(name, theirs.number, FieldDescriptorProto.Type.Name(theirs.type), theirs.is_repeated),
            *(theirs.is_required, theirs.is_packed, theirs.has_presence),
            *(verifies and theirs.type == FieldDescriptor.TYPE_STRING, theirs.has_default_value),
        )
    for name, enum in tree.schema.enums.items():
        assert enum.closed == tree.pool.FindEnumTypeByName(name).is_closed


def comparable(files, pool):
    """The order of nested messages and options follows the source's layout, which may differ."""

    def sort(messages):
        for message in messages:
            sort(message.nested_type)
        messages.sort(key=lambda message: message.name)

    copies = FileDescriptorSet(file=files).file
    for file in copies:
        sort(file.message_type)
    with_options = pool.FindMessageTypeByName("google.protobuf.FileDescriptorProto")
    parse = message_factory.GetMessageClass(with_options).FromString
    return {
        file.name: json_format.MessageToDict(parse(file.SerializeToString())) for file in copies
    }


def test_synced_files_compile_to_upstreams_descriptors(tree, tmp_path):
    ours = tmp_path / "ours"
    plan_sync(ours, tree.source).apply()
    names = [name for name in contents(ours) if name.endswith(".proto")]
    printed = protos.protoc(
        tmp_path / "set", [ours], names, "--include_imports", "--retain_options"
    )
    assert comparable(printed.file, tree.pool) == comparable(tree.files, tree.pool)
    synced = wirebook.schema.load(ours)
    own = [field for field in synced.fields.values() if field.file in names]
    assert not [f for f in own if f.doc and not f.full_name.endswith(("Entry.key", "Entry.value"))]
    assert plan_sync(ours, tree.source).is_empty


def test_random_messages_decode_to_the_official_json(tree):
    random = Random(5)
    for name, message in tree.schema.messages.items():
        official = message_factory.GetMessageClass(tree.pool.FindMessageTypeByName(name))
        for _ in range(0 if message.map_entry else 3):
            data = fill(official(), random, depth=2).SerializeToString()
            expected = json_format.MessageToJson(
                official.FromString(data), descriptor_pool=tree.pool
            )
            ours = to_json(Node.over(BytesSource(data), message, 0, len(data)))
            assert (name, ours) == (name, json.loads(expected))
