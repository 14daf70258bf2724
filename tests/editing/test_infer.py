"""An inferred schema compiles with protoc, and reads all its samples with no unknown field."""

import struct
from random import Random

import pytest
from google.protobuf import descriptor_pool, message_factory, unknown_fields

import wirebook.schema
from support.command_line import run
from support.documents import official
from support.protos import EVERYTHING, protoc
from support.random_messages import fill
from support.wire import group, sized, tag, varint


def infer(folder, samples, status=0):
    folder.mkdir(exist_ok=True)
    for index, sample in enumerate(samples):
        (folder / f"{index}.bin").write_bytes(sample)
    result = run("infer", folder, "--layers", "none")
    assert result.exit_code == status, result.output
    return result


def declarations(text):
    return [
        line.strip() for line in text.splitlines() if line.startswith("  ") and "//" not in line
    ]


def has_unknown_fields(message):
    if len(unknown_fields.UnknownFieldSet(message)):
        return True
    inner = []
    for field, value in message.ListFields():
        values = value.values() if hasattr(value, "values") and field.is_repeated else value
        inner += values if field.is_repeated else [value]
    return any(has_unknown_fields(each) for each in inner if hasattr(each, "ListFields"))


def test_inferred_schemas_read_all_their_samples(tmp_path):
    schema, random, groups = wirebook.schema.load(EVERYTHING), Random(5), {}
    for name, type in schema.messages.items():
        if type.fields and not type.map_entry and not schema.files[type.file].is_dependency:
            messages = (fill(official(name, schema)(), random, depth=3) for _ in range(6))
            groups[f"p{len(groups)}"] = [each.SerializeToString() for each in messages]
    for package, samples in groups.items():
        text = infer(tmp_path / package, samples).stdout
        (tmp_path / f"{package}.proto").write_text(
            text.replace("package inferred", f"package {package}"), "utf-8"
        )
    pool = descriptor_pool.DescriptorPool()
    for file in protoc(tmp_path / "all.pb", [tmp_path], [f"{each}.proto" for each in groups]).file:
        pool.Add(file)
    for package, samples in groups.items():
        root = message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{package}.Root"))
        assert not any(has_unknown_fields(root.FromString(sample)) for sample in samples), package


def test_repeated_nested_packed_and_map_fields(tmp_path):
    pairs = sized(5, sized(1, "a"), varint(2, 1)) + sized(5, sized(1, "b"), varint(2, 2))
    first = sized(1, "Ada") + sized(2, varint(1, 7), sized(2, "x")) + sized(3, b"\x01\x96\x01\x03")
    first += sized(4, struct.pack("<3f", 1.5, 0.1, 3)) + pairs + varint(6, 1) + varint(6, 2)
    second = sized(2, varint(1, 8)) * 2 + varint(7, 0) + tag(8, 1) + struct.pack("<d", 2.5)
    text = infer(tmp_path, [first, second + sized(9, b"\xff\xfe")]).stdout
    assert declarations(text) == [
        "string field_1 = 1;",
        "repeated Field2 field_2 = 2;",
        "repeated int64 field_3 = 3;",
        "repeated float field_4 = 4;",
        "map<string, int64> field_5 = 5;",
        "repeated int64 field_6 = 6 [packed = false];",
        "optional int64 field_7 = 7;",
        "double field_8 = 8;",
        "bytes field_9 = 9;",
        "int64 field_1 = 1;",
        "string field_2 = 2;",
    ]
    assert '// In 1 of 2. Such as "Ada". A guess: it could be bytes.' in text


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ([sized(1, varint(1, 1)), sized(1, b"\xff")], "bytes field_1 = 1;"),
        ([sized(1, varint(1, 200)), sized(1, sized(1, b"\xff"))], "bytes field_1 = 1;"),
        ([varint(1, 1), sized(1, b"\x01\x02")], "repeated int64 field_1 = 1;"),
        ([group(1, varint(2, 1))], "Field1 field_1 = 1 [features.message_encoding = DELIMITED];"),
    ],
)
def test_a_type_must_read_every_sample(tmp_path, samples, expected):
    assert declarations(infer(tmp_path, samples).stdout)[0] == expected


def test_samples_of_different_messages_are_said_to_conflict(tmp_path):
    result = infer(tmp_path, [varint(1, 1), varint(1, 2), tag(1, 5) + bytes(4)], status=1)
    assert "Field 1 arrives as VARINT and I32" in result.stderr
    assert declarations(result.stdout) == ["int64 field_1 = 1;"]
