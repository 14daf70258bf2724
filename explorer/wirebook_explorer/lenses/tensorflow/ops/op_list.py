"""The signatures of ops: from the graph's own file if it has them, or else TensorFlow's.

`signatures.json` holds an OpDef in text format for each op. `site_src/upstream.py` writes it.
"""

from __future__ import annotations

import json
import pkgutil
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.lenses.models.attributes import Attribute
from wirebook_explorer.lenses.tensorflow import notation
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.text.parser import parse_text

SIGNATURES = "signatures.json"


class Argument(NamedTuple):
    """A declared input or output: one tensor, or a list whose length an attribute decides."""

    name: str
    type: str | None
    """None where an attribute holds it."""
    type_attr: str
    number_attr: str
    type_list_attr: str
    is_ref: bool

    @classmethod
    def of(cls, arg_def: Node) -> Argument:
        type = notation.dtype_of(arg_def, "type") if arg_def["type"] else None
        return cls(arg_def["name"], type, *(arg_def[field] for field in cls._fields[2:]))


class Signature:
    def __init__(self, op_def: Node) -> None:
        self.is_standard = False
        """Whether it is TensorFlow's own op of that name, of this or an earlier release."""
        self.inputs = [Argument.of(each) for each in op_def.each("input_arg")]
        self.outputs = [Argument.of(each) for each in op_def.each("output_arg")]
        declared = {each["name"]: each for each in op_def.each("attr")}
        self.types: dict[str, str] = {name: each["type"] for name, each in declared.items()}
        """The type of each attribute, such as `list(int)`."""
        self.defaults: dict[str, Node] = {
            name: each["default_value"]
            for name, each in declared.items()
            if each.has("default_value")
        }

    def attributes(self) -> dict[str, Attribute]:
        """By name, in alphabetical order."""
        shown = {name: notation.attribute(value) for name, value in self.defaults.items()}
        return {
            name: Attribute(type, shown.get(name), is_required=name not in shown)
            for name, type in sorted(self.types.items())
        }


class OpList:
    def __init__(self, schema: Schema, own: Mapping[str, Node]) -> None:
        """`own` has the file's OpDefs by name: its op list's, and its functions' signatures."""
        self._own, self._op_def = own, schema.messages["tensorflow.OpDef"]
        self._signatures: dict[str, Signature | None] = {}

    def signature(self, op: str) -> Signature | None:
        """None for a custom op that the file does not define."""
        if op not in self._signatures:
            standard = self._standard(op)
            found = self._signatures[op] = Signature(self._own[op]) if op in self._own else standard
            if found and standard:
                found.is_standard = found.types.items() <= standard.types.items()
        return self._signatures[op]

    def _standard(self, op: str) -> Signature | None:
        if (text := _standard_texts().get(op)) is None:
            return None
        data = parse_text(text, self._op_def).data
        return Signature(Node.over(BytesSource(data), self._op_def))


@cache
def _standard_texts() -> dict[str, str]:
    texts: dict[str, str] = json.loads(pkgutil.get_data(__package__, SIGNATURES) or b"")
    return texts
