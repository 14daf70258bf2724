"""Which schema a document is read with, when the visitor has brought some."""

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from support.documents import builtin_schema
from support.shell import GRAPH
from wirebook_explorer.browser.schema_choice import open_with_best
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.linker.given import link_given


def schema_of(name, *types):
    """One message, whose fields are repeated and have these types."""
    fields = [
        {"name": f"f{n}", "number": n, "type": f"TYPE_{type}", "label": "LABEL_REPEATED"}
        for n, type in enumerate(types, 1)
    ]
    file = {"name": "own.proto", "message_type": [{"name": name, "field": fields}]}
    return finish(
        link_given(sets={"set": FileDescriptorSet(file=[file]).SerializeToString()})
    ).schema


def message_of(data, own, **options):
    opening = open_with_best(builtin_schema(), own, [BytesSource(data, "file")], options)
    return finish(opening).file.message.full_name


def test_the_best_fit_wins_and_then_the_first():
    own = [schema_of("Short", "STRING"), *(schema_of(n, "STRING", "INT32") for n in "AB")]
    data = b"\x0a\x03Ada\x10\x07"
    assert message_of(data, own) == "A"
    assert message_of(data, own[::-1]) == "B"
    assert message_of(data, own, **{"as": "Short"}) == "Short"
    with pytest.raises(ChoiceError, match="'Missing'"):
        message_of(data, own, **{"as": "Missing"})


def test_a_schema_that_takes_any_bytes_does_not_claim_a_format_with_an_unknown_field():
    node = b"\x0a\x01n\x12\x03Abs\xc8\x02\x01"
    graph = GRAPH * 4 + b"\x0a" + bytes([len(node)]) + node
    assert message_of(graph, [schema_of("Blobs", "BYTES")]) == "tensorflow.GraphDef"
