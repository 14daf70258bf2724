"""Printing values as what `formats.toml` says they stand for: `wirebook decode --resolve`."""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.problems import Problems
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire.declared.labels import label_of
from wirebook_explorer.wire.declared.notations import written
from wirebook_explorer.wire.declared.references import is_referred_to
from wirebook_explorer.wire.declared.scope import Scope, Target, Targets
from wirebook_explorer.wire.decoding.conversion import Conversion, Convert
from wirebook_explorer.wire.decoding.readers import Reader, refuse
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import JsonDecoder, Warn, json_key
from wirebook_explorer.wire.scan import payload
from wirebook_explorer.wire.validate import Validator
from wirebook_explorer.wire.values import default_value
from wirebook_explorer.wire.well_known import DURATION, TIMESTAMP


class ResolvedDecoder(JsonDecoder):
    """ProtoJSON, but with each reference's target, each held message, and each notation.

    A target that has no label is printed whole. Within it, a reference back into the same list
    stays as it is stored, so cycles end and no target is printed twice inside itself.
    """

    def __init__(self, warn: Warn) -> None:
        super().__init__(warn)
        self._scope: Scope | None = None
        """That of the message being printed, or of one around it with the same lists to look in."""
        self._entered: tuple[Field, ...] = ()
        """The lists and maps whose elements are being printed in place of references."""
        self._printed: dict[tuple[Targets, tuple[Field, ...]], dict[Any, Any]] = {}

    def message(self, node: Node) -> Any:
        outer = self._scope
        self._scope = Scope(node, outer)
        try:
            return super().message(node)
        finally:
            self._scope = outer
            if outer is None:
                self._printed.clear()

    def field(self, node: Node, field: Field) -> Any:
        if field.kind != "bytes" or node.type.full_name == ANY or not node.held_type(field):
            return super().field(node, field)
        held = [self._held(inner, field) for inner in node.messages_in(field)]
        return held if field.repeated else held[0] if held else ""

    def _conversion(self, field: Field) -> Conversion:
        plain = super()._conversion(field)
        if field.refers:
            many = partial(self._references, field, plain.of_one)
            return Conversion(plain.key, lambda value: many([value])[0], many)
        is_declared = field.shows or field.held_enum
        if not is_declared or field.full_name.rpartition(".")[0] in (TIMESTAMP, DURATION):
            return plain
        return Conversion(plain.key, partial(_declared, field, plain.of_one))

    def _finisher(self, type: Message) -> Convert | None:
        implied = [f for f in type.fields if f.refers and not f.has_presence and not f.repeated]
        return partial(self._with_implied, implied) if implied else super()._finisher(type)

    def _is_readable(self, field: Field) -> bool:
        """Held messages are checked before they are printed, which takes their places."""
        holds = field.element.cases or field.element.held_message
        return not holds and super()._is_readable(field)

    def _make_reader(self, type: Message) -> Reader:
        """A message that references lead into needs a scope, which only `message` gives it."""
        is_looked_in = any(is_referred_to(field, type.schema) for field in type.fields)
        return refuse if is_looked_in else super()._make_reader(type)

    def _with_implied(self, references: list[Field], printed: dict[str, Any]) -> dict[str, Any]:
        """A reference of zero is not written, but can still name an element."""
        assert self._scope
        for field in references:
            key, zero = json_key(field), default_value(field)
            is_implied = key not in printed and self._scope.follow(field, zero)
            if is_implied and (target := self.element(field, zero)):
                printed[key] = target
        return printed

    def _references(self, field: Field, stored: Convert, values: list[Any]) -> list[Any]:
        assert self._scope
        assert field.refers
        targets, none = self._scope.targets(field), field.refers.none
        if targets is None or targets.field in self._entered:
            return [None if value == none else stored(value) for value in values]
        printed = self._printed.setdefault((targets, self._entered), {})
        for value in values:
            if value not in printed and value != none and (target := targets.find(value)):
                printed[value] = self._target(target, targets.field)
        return [
            None if value == none else printed[value] if value in printed else stored(value)
            for value in values
        ]

    def _target(self, target: Target, owner: Field) -> Any:
        has_label = isinstance(target.value, Node) and target.value.type.label
        if has_label and (label := label_of(Scope(target.value, target.scope))):
            return label
        before = self._scope, self._entered
        self._scope, self._entered = target.scope, (*self._entered, owner)
        try:
            return self.element(target.field, target.value)
        finally:
            self._scope, self._entered = before

    def _held(self, node: Node, field: Field) -> Any:
        """Bytes that are not wholly the declared message stay bytes, so that none is lost."""
        (start, end), found = payload(node.pieces[0]), Problems()
        finish(Validator(node.source, found).check(node.type, start, end))
        if not any(problem.severity == "error" for problem in found):
            return self.message(node)
        why = f"Some bytes in {field.name} are not a sound {node.type.name}, so they are base64."
        self.warn(node, "bad-payload", why)
        return json_scalar(node.source.read(start, end - start))


def _declared(field: Field, stored: Convert, value: Any) -> Any:
    """A value in its field's notation, or as the name of the enum value that it holds."""
    if field.shows and (text := written(field, value)) is not None:
        return _in_json(field, value, text)
    if field.held_enum and value in field.held_enum.names:
        return field.held_enum.names[value]
    return stored(value)


def _in_json(field: Field, value: Any, text: str) -> Any:
    """A scaled number without a unit is a number. A size is rounded, so it keeps its count."""
    assert field.shows
    if field.shows.kind == "quantity" and not field.shows.unit:
        return json.loads(text)
    return f"{text} ({value})" if field.shows.kind == "size" and value >= 1000 else text
