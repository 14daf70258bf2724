"""`wirebook diff` gives each change the impact that the official library shows it to have."""

import json

import pytest
from google.protobuf import json_format, message_factory, text_format
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from support import protos
from support.command_line import run

HEADER = """edition = "2023"; package {};
import "google/protobuf/duration.proto"; import "google/protobuf/empty.proto";
import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
"""
OPEN = "enum E { A = 0; }"
CLOSED = "enum E { option features.enum_type = CLOSED; A = 0; }"
CLOSED_WITH_B = CLOSED.replace("}", "B = 7; }")
CLOSED_WITHOUT_B = CLOSED.replace("}", "reserved 7; reserved B; }")
OTHER_CLOSED = "message In { enum F { option features.enum_type = CLOSED; A = 0; } }"
REQUIRED = "E a = 1 [features.field_presence = LEGACY_REQUIRED];"
UNCHECKED = "[features.utf8_validation = NONE]"
EXTENSION = "extensions 1; extend M { int32 a = 1; }"
WIRE, JSON, SAFE = IMPACTS = "wire-breaking", "json-breaking", "safe"

# The body of a message before and after, the impact, and a message that shows it: text format or
# bytes, which the old version writes unless NEW_WRITES comes first.
NEW_WRITES = "# new\n"
CASES = [
    ("int32 a = 1;", f"{CLOSED} E a = 1;", WIRE, "a: 7"),
    ("repeated int32 a = 1;", f"{CLOSED} repeated E a = 1;", WIRE, "a: 7"),
    ("map<int32, int32> a = 1;", f"{CLOSED} map<int32, E> a = 1;", WIRE, "a { key: 1 value: 7 }"),
    (f"{OPEN} E a = 1;", f"{CLOSED} E a = 1;", WIRE, "a: 7"),
    (f"{OPEN} {OTHER_CLOSED} E a = 1;", f"{OPEN} {OTHER_CLOSED} In.F a = 1;", WIRE, "a: 7"),
    (f"{CLOSED} E a = 1;", f"{OPEN} E a = 1;", SAFE, "a: A"),
    ("int32 a = 1;", f"{OPEN} E a = 1;", JSON, "a: 0"),
    (CLOSED + REQUIRED, CLOSED_WITH_B + REQUIRED, WIRE, f"{NEW_WRITES}a: B"),
    (CLOSED_WITH_B + REQUIRED, CLOSED_WITHOUT_B + REQUIRED, WIRE, "a: B"),
    (OPEN + REQUIRED, OPEN.replace("}", "B = 7; }") + REQUIRED, SAFE, "a: A"),
    (f"string a = 1 {UNCHECKED};", "string a = 1;", WIRE, b"\x0a\x01\xff"),
    (f"repeated string a = 1 {UNCHECKED};", "repeated string a = 1;", WIRE, b"\x0a\x01\xff"),
    (
        f"map<string, int32> a = 1 {UNCHECKED};",
        "map<string, int32> a = 1;",
        WIRE,
        b"\x0a\x05\x0a\x01\xff\x10\x01",
    ),
    ("string a = 1;", f"string a = 1 {UNCHECKED};", SAFE, 'a: "é"'),
    ("int32 a = 1;", EXTENSION, JSON, "a: 7"),
    (EXTENSION, "int32 a = 1;", JSON, b"\x08\x07"),
    ("WELL.Timestamp a = 1;", "WELL.Duration a = 1;", JSON, "a { seconds: 7 }"),
    ("WELL.Int32Value a = 1;", "WELL.Int64Value a = 1;", JSON, "a { value: 7 }"),
    ("WELL.StringValue a = 1;", "WELL.BytesValue a = 1;", JSON, 'a { value: "?" }'),
    ("WELL.Int64Value a = 1;", "WELL.DoubleValue a = 1;", WIRE, "a { value: 7 }"),
    (
        "message T { int64 seconds = 1; int32 nanos = 2; } T a = 1;",
        "WELL.Timestamp a = 1;",
        JSON,
        "a { seconds: 7 }",
    ),
    ("message Nothing {} Nothing a = 1;", "WELL.Empty a = 1;", SAFE, "a {}"),
]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """Each side's pool and the changes between them. Every case is a package of its own."""
    root, pools = tmp_path_factory.mktemp("versions"), []
    for side, name in enumerate(("old", "new")):
        files = {
            f"c{n}.proto": HEADER.format(f"c{n}")
            + f"message M {{ {case[side].replace('WELL', 'google.protobuf')} }}"
            for n, case in enumerate(CASES)
        }
        folder = protos.write(root / name, files)
        pools.append(DescriptorPool())
        for file in protos.protoc(root / "set", [folder], files, "--include_imports").file:
            pools[-1].Add(file)
    return pools, json.loads(run("diff", root / "old", root / "new", "--json").stdout)["changes"]


def official_impact(writer, reader, sample):
    written = (
        writer.FromString(sample)
        if isinstance(sample, bytes)
        else text_format.Parse(sample, writer())
    )
    data = written.SerializeToString()
    try:
        read = reader.FromString(data)
    except DecodeError:
        return WIRE
    read.DiscardUnknownFields()
    if not read.IsInitialized() or read.SerializeToString() != data:
        return WIRE
    return SAFE if json_format.MessageToJson(read) == json_format.MessageToJson(written) else JSON


@pytest.mark.parametrize("number", range(len(CASES)))
def test_the_worst_change_is_what_the_official_library_suffers(compared, number):
    pools, changes = compared
    *_, expected, sample = CASES[number]
    classes = [
        message_factory.GetMessageClass(pool.FindMessageTypeByName(f"c{number}.M"))
        for pool in pools
    ]
    if str(sample).startswith(NEW_WRITES):
        classes.reverse()
    ours = [change["impact"] for change in changes if change["file"] == f"c{number}.proto"]
    assert (min(ours, key=IMPACTS.index), official_impact(*classes, sample)) == (expected, expected)
