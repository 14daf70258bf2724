"""The official definitions of operators. Each is an `OpSchema` of the `onnx` package."""

from __future__ import annotations

import re
from typing import Any, TypeAlias

from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.wording import first_sentence
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.models.attributes import Attribute
from wirebook_explorer.lenses.onnx import notation
from wirebook_explorer.lenses.onnx.official import official
from wirebook_explorer.lenses.onnx.signature import DEFAULT_DOMAIN
from wirebook_explorer.wire.node import Node

OpSchema: TypeAlias = Any

ATTRIBUTE = "onnx.AttributeProto"

_MARKUP = re.compile(r"`|\*\*|</?(?:br|i)/?>|\[(?=[^\]]*\]\(\w)|\]\(\w[^)]*\)")
_PARAGRAPH_END = re.compile(r"\n\s*(?:\n|```)")


def newest_opset(domain: str) -> int | None:
    """The newest version of a domain that the `onnx` package defines. None for anyone else's."""
    versions = official().defs.schema_version_map().get(_as_registered(domain))
    return versions[1] if versions else None


def definition(domain: str, op: str, opset: int) -> OpSchema | None:
    """The version of an operator that holds in this opset, which is at most `newest_opset`."""
    defs = official().defs
    try:
        return defs.get_schema(op, opset, _as_registered(domain))
    except defs.SchemaError:
        return None


def histories() -> list[list[OpSchema]]:
    """Each operator's versions, newest first. The operators are in order of domain and name."""
    versions: dict[tuple[str, str], list[OpSchema]] = {}
    every = official().defs.get_all_schemas_with_history()
    for one in sorted(every, key=lambda one: (one.domain, one.name.lower(), -one.since_version)):
        versions.setdefault((one.domain, one.name), []).append(one)
    return list(versions.values())


def page_of(op: OpSchema) -> str:
    """The address of an operator's page, from that of the reference's index."""
    return f"{op.domain}.{op.name}/".removeprefix(".").lower()


def anchor_of(op: OpSchema) -> str:
    """The id of this version's section on that page."""
    return f"version-{op.since_version}"


def summary(doc: str) -> str:
    """The first sentence of an operator's Markdown, as plain text."""
    paragraphs = _PARAGRAPH_END.split(doc.strip(), maxsplit=2)
    leads_to_formula = paragraphs[0].rstrip().endswith(":")
    opening = " ".join(paragraphs[: 2 if leads_to_formula else 1])
    return first_sentence(" ".join(_MARKUP.sub("", opening).split()))


def attributes_of(op: OpSchema, folder: Folder) -> dict[str, Attribute]:
    """By name, in alphabetical order."""

    def default(attribute: Any) -> str | None:
        # The public `default_value` needs the rest of `onnx`, to parse these same bytes.
        if not (data := attribute._default_value):
            return None
        value = Node.over(BytesSource(data), folder.schema.messages[ATTRIBUTE])
        return notation.attribute(value, folder)

    return {
        name: Attribute(each.type.name.lower(), default(each), each.required)
        for name, each in sorted(op.attributes.items())
    }


def _as_registered(domain: str) -> str:
    return "" if domain == DEFAULT_DOMAIN else domain
