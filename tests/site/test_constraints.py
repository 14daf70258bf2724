"""Rules, field behaviour, markers and options, as a field's row words them."""

import pytest

from support import protos
from support.sites import Built

# Enough of protovalidate's options to try what protoc-gen-validate's lack.
BUF = """
syntax = "proto2";
package buf.validate;
import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { optional FieldRules field = 1159; }
extend google.protobuf.MessageOptions { optional MessageRules message = 1159; }
enum Ignore { IGNORE_UNSPECIFIED = 0; IGNORE_IF_ZERO_VALUE = 1; IGNORE_ALWAYS = 3; }
message Rule { optional string message = 2; optional string expression = 3; }
message Choice { repeated string fields = 1; optional bool required = 2; }
message MessageRules { repeated Rule cel = 3; repeated Choice oneof = 4; }
message Texts { optional uint64 min_len = 2; optional uint64 max_len = 3; optional int32 new = 9; }
message FieldRules {
  optional Texts string = 14;
  repeated Rule cel = 23;
  optional bool required = 25;
  optional Ignore ignore = 27;
}
"""
BUF_FIELD, PGV, API = "(buf.validate.field)", "(validate.rules)", "(google.api.field_behavior)"
WORDS = {
    f"string {BUF_FIELD} = {{required: true string {{min_len: 1 max_len: 63}}}}": (
        "Required. 1 to 63 characters."
    ),
    f"string {BUF_FIELD} = {{ignore: IGNORE_IF_ZERO_VALUE string {{max_len: 1}}}}": (
        "At most 1 character. Not checked when empty or zero."
    ),
    f"string {BUF_FIELD} = {{ignore: IGNORE_ALWAYS required: true}}": "Not validated.",
    f"string {BUF_FIELD}.string.new = 4": "new = 4.",
    f"int32 {BUF_FIELD}.cel = {{message: 'must be <even>' expression: 'this % 2 == 0'}}": (
        "“must be <even>” (this % 2 == 0)."
    ),
    f"string {PGV}.string = {{pattern: '^`<a>*_b_*$' prefix: 'x'}}": (
        'Matches ^`<a>*_b_*$. Starts with "x".'
    ),
    f"string {PGV}.string = {{in: ['a', 'b'] email: false}}": 'One of "a" or "b".',
    f"bytes {PGV}.bytes = {{len: 4 ipv4: true}}": "Exactly 4 bytes. An IPv4 address.",
    f"int32 {PGV}.int32 = {{gte: 0 lte: 100}}": "0 to 100.",
    f"float {PGV}.float = {{gt: 0.1 lte: 1}}": "Greater than 0.1 and at most 1.",
    f"int32 {PGV}.int32 = {{gte: 10 lte: 5}}": "At most 5 or at least 10.",
    f"Size {PGV}.enum = {{defined_only: true not_in: [0]}}": (
        "One of the enum's listed values. Not NONE."
    ),
    f"Empty {PGV}.message.required = true": "Required.",
    f"google.protobuf.Duration {PGV}.duration = {{required: true gte {{nanos: 1000000}}}}": (
        "Required. At least 0.001s."
    ),
    f"google.protobuf.Timestamp {PGV}.timestamp.gt = {{seconds: 86400}}": (
        "After 1970-01-02T00:00:00Z."
    ),
    f"repeated string {PGV}.repeated = {{min_items: 1 items {{string {{uuid: true len: 36}}}}}}": (
        "At least 1 item. Each item: exactly 36 characters; a UUID."
    ),
    f"map<string,Empty> {PGV}.map = {{max_pairs: 5 keys {{string {{min_len: 2}}}}}}": (
        "At most 5 entries. Each key: at least 2 characters."
    ),
    f"string {API} = IMMUTABLE, {API} = REQUIRED": "Required. Immutable.",
    f"string {API} = OUTPUT_ONLY": "Output only.",
    "string (google.api.resource_reference).type = 'a.example/Book'": (
        "A resource name of type a.example/Book."
    ),
}
FIELDS = "\n".join(
    "{} f{n} = {n} [({}];".format(*written.split(" (", 1), n=n)
    for n, written in enumerate(WORDS, 1)
)
IMPORTS = (
    *("buf/validate/validate", "validate/validate", "google/protobuf/duration"),
    *("google/protobuf/timestamp", "google/api/field_behavior", "google/api/resource"),
)
PROTO = f"""
{"".join(f'import "{name}.proto";' for name in IMPORTS)}
message Empty {{}}
enum Size {{ NONE = 0; }}
message Ruled {{ {FIELDS} }}
message Other {{
  option (buf.validate.message).oneof = {{fields: ["text", "secret"] required: true}};
  string text = 1 [json_name = "HEADLINE"];
  int64 secret = 2 [debug_redact = true, jstype = JS_STRING];
  // How many.
  // +optional
  // +k8s:minimum=0
  int32 copy_count = 3;
  // [#not-implemented-hide:]
  // {"A long meaning. " * 20}
  int32 later = 4;
  oneof way {{ option (validate.required) = true; bool road = 5; bool rail = 6; }}
}}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"a.proto": PROTO, "buf/validate/validate.proto": BUF}
    return Built(protos.write(tmp_path_factory.mktemp("rules"), files))


def test_rules_are_in_words_and_not_also_raw(site):
    rows = site["Ruled"].one("tbody").children
    assert [row.one("p", "constraints").text for row in rows] == list(WORDS.values())
    assert "option" not in site["Ruled"].one("tbody").text


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("text", ["JSON name HEADLINE"]),
        ("secret", ["option jstype = JS_STRING", "option debug_redact = true"]),
        ("copy_count", ["optional", "markers +k8s:minimum=0"]),
        ("later", ["not implemented"]),
        ("road", ["oneof way, of which one field is required"]),
    ],
)
def test_notes(site, name, notes):
    assert [note.text for note in site[f"Other.{name}"].all("li")] == notes


def test_the_rules_of_a_message_and_of_a_oneof(site):
    assert site["Other"].one("p", "constraints").text == "Set exactly one of text and secret."
    assert site["Other.way"].text == "way holds exactly one of road, rail."
