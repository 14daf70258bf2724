"""The signature that one node is held to: that of an official operator, or of a local function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.models.attributes import Attribute
from wirebook_explorer.lenses.onnx import notation
from wirebook_explorer.lenses.onnx.operators import definitions
from wirebook_explorer.lenses.onnx.operators.definitions import OpSchema
from wirebook_explorer.lenses.onnx.signature import DEFAULT_DOMAIN, Parameter, Signature
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Text
from wirebook_explorer.wire.node import Node


@dataclass(eq=False)
class OperatorView(View):
    """A line on what an operator does, with a link to its page if the site has the reference."""

    kind = "operator"
    text: str
    address: str
    """From that of the reference's index."""
    link_text: str

    def describe(self) -> dict[str, Any]:
        return {"text": self.text, "address": self.address, "linkText": self.link_text}


def of_operator(domain: str, op: str, opset: int | None, folder: Folder) -> Signature:
    """Where the `opset` is not known, the operator's newest version stands in."""
    domain = domain or DEFAULT_DOMAIN
    newest = definitions.newest_opset(domain)
    if newest is None:
        why = "Its domain is not one of ONNX's own, so only the runtime that adds it defines it."
        return Signature([Text(why, "note")])
    found = definitions.definition(domain, op, newest if opset is None else _within(opset, newest))
    if found is None:
        return Signature([Text(_why_undefined(domain, op, opset, newest), "warning")])
    address = f"{definitions.page_of(found)}#{definitions.anchor_of(found)}"
    link_text = f"Reference for {op}, version {found.since_version}"
    about: list[View] = [OperatorView(definitions.summary(found.doc or ""), address, link_text)]
    if found.deprecated:
        about.append(Text(f"It is deprecated from opset {found.since_version}.", "warning"))
    if opset is None:
        about.append(Text("No opset is given for it, so this is its newest version.", "note"))
    elif opset > newest:
        about.append(Text(f"This is as of opset {newest}, the newest that is known here.", "note"))
    return Signature(
        about,
        _parameters(found.inputs),
        _parameters(found.outputs),
        definitions.attributes_of(found, folder),
    )


def of_function(function: Node, folder: Folder) -> Signature:
    """A caller may leave out any of a function's inputs, outputs and attributes."""
    attributes = {name: Attribute("") for name in function["attribute"]}
    for each in function.each("attribute_proto"):
        type = each.enum_name("type").lower() if each["type"] else ""
        attributes[each["name"]] = Attribute(type, notation.attribute(each, folder))
    doc = definitions.summary(function["doc_string"])
    return Signature(
        [Text(doc, place=function.place_of("doc_string"))] if doc else [],
        [Parameter(name) for name in function["input"]],
        [Parameter(name) for name in function["output"]],
        attributes,
    )


def _within(opset: int, newest: int) -> int:
    return max(0, min(opset, newest))


def _why_undefined(domain: str, op: str, opset: int | None, newest: int) -> str:
    later = range(newest if opset is None else _within(opset, newest), newest + 1)
    first = next((each for each in later if definitions.definition(domain, op, each)), None)
    if first is None:
        return f"Up to opset {newest}, {domain} has no operator of this name."
    return f"Opset {opset} of {domain} lacks this operator, which arrived in opset {first}."


def _parameters(formal: Sequence[OpSchema]) -> list[Parameter]:
    return [
        Parameter(each.name, each.option.name == "Optional", each.option.name == "Variadic")
        for each in formal
    ]
