from pathlib import Path

import pytest

from wirebook.schema import load
from wirebook_explorer.linker.options import literal
from wirebook_explorer.schema.model import Token

ORDER = "acme.shop.v1.Order"


@pytest.mark.parametrize(
    ("name", "type_label", "wire_label"),
    [
        (f"{ORDER}.discount", "optional int32", "VARINT"),
        (f"{ORDER}.labels", "map<string, string>", "LEN, one per entry"),
        ("acme.shop.v1.Scalars.doubles", "repeated double, packed", "LEN"),
        ("acme.shop.v1.Scalars.unpacked", "repeated uint64", "VARINT, one per entry"),
        ("acme.legacy.FrameIndex.entry", "repeated Entry", "SGROUP, one per entry"),
        ("acme.modern.Reading.needed", "required int32", "VARINT"),
        ("acme.modern.Reading.framed", "Place", "SGROUP"),
        ("acme.modern.Batch.latest", "map<string, Reading>", "LEN, one per entry"),
        ("acme.modern.Batch.LatestEntry.value", "Reading", "LEN"),
    ],
)
def test_types_and_wire_types(everything, name, type_label, wire_label):
    field = everything.fields[name]
    assert (field.type_label, field.wire_label) == (type_label, wire_label)


def test_a_synthetic_oneof_is_hidden(everything):
    assert [oneof.name for oneof in everything.messages[ORDER].oneofs] == ["payment"]
    assert everything.fields[f"{ORDER}.discount"].oneof is None
    assert everything.fields[f"{ORDER}.card"].oneof == "payment"


def test_ranges_include_both_ends(everything):
    assert everything.messages[ORDER].reserved_ranges == [(20, 20), (30, 39), (100000, 2**29 - 1)]
    assert everything.enums[f"{ORDER}.Status"].reserved_ranges[:2] == [(5, 5), (10, 20)]
    assert everything.messages["acme.legacy.FrameIndex"].extension_ranges[0] == (100, 199)


def test_extensions_join_the_message_they_extend(everything):
    by_number = everything.messages["acme.legacy.FrameIndex"].by_number
    assert [by_number[n].key for n in (100, 1000)] == [
        "[acme.legacy.Item.item]",
        "[acme.audit.findings]",
    ]


def test_options_keep_their_structure(everything):
    assert everything.fields[f"{ORDER}.id"].options == {"(acme.common.keywords)": ["key", "id"]}
    limits = everything.fields[f"{ORDER}.discount"].options["(acme.common.limits)"]
    assert limits == {"low": -5, "high": 99.5, "except": ["a", "b"], "tier": Token("TRIAL")}
    assert literal(limits) == '{ low: -5 high: 99.5 except: ["a", "b"] tier: TRIAL }'
    assert everything.find("acme.shop.v1.Shop.Place").options["(acme.common.timeout)"] == 1.5


def test_services_files_and_deprecation(everything):
    methods = everything.services["acme.shop.v1.Shop"].methods
    assert [(m.client_streaming, m.server_streaming, m.deprecated) for m in methods] == [
        (False, False, False),
        (False, True, False),
        (True, False, False),
        (True, True, True),
    ]
    assert everything.files["acme/modern/batch.proto"].syntax == "edition 2024"
    assert everything.files["acme/shop/v1/order.proto"].doc == "Orders, from basket to doorstep."


def test_a_groups_comment_explains_both_field_and_message(everything):
    entry = everything.fields["acme.legacy.FrameIndex.entry"]
    assert entry.doc == entry.message.doc == "One line of the page."


def test_every_style_of_comment_becomes_plain_markdown(write):
    styles = {
        "// One\n// two.\n//\n//     code\nFIELD": "One\ntwo.\n\n    code",
        "// Above.\nFIELD // Beside.": "Above.\n\nBeside.",
        "/**\n * Block.\n *\n * * item\n */\nFIELD": "Block.\n\n* item",
        "/** Short. */\nFIELD": "Short.",
        "/* Opens here\n   and goes on.\n\n   More. */\nFIELD": "Opens here\nand goes on.\n\nMore.",
        "/*\n  **Bold**:\n  * item\n    more\n*/\nFIELD": "**Bold**:\n* item\n  more",
        "/*\n *Tight.\n */\nFIELD": "Tight.",
        "// * item\n// * item\nFIELD": "* item\n* item",
        "/// Three.\nFIELD ///< After.": "Three.\n\nAfter.",
        "// /a/path\nFIELD": "/a/path",
        "// A heading for the section.\n\nFIELD": "",
        "//////////\n// Boxed.\n//////////\nFIELD": "Boxed.",
        "// buf:lint:ignore X\n// Kept. (-- api-linter: y --)\nFIELD": "Kept.",
        "// @exclude Not for the pages.\nFIELD": "",
    }
    body = "\n\n".join(s.replace("FIELD", f"int32 f{n} = {n};") for n, s in enumerate(styles, 1))
    write({"a.proto": f"message A {{\n{body}\n}}"})
    fields = load(Path("a.proto")).messages["A"].fields
    assert [field.doc for field in fields] == list(styles.values())
