"""Printing values as what `formats.toml` says they stand for: `wirebook decode --resolve`."""

from __future__ import annotations

import json
from typing import Any

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import Problems
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.declared.labels import label_of
from wirebook_explorer.wire.declared.notations import written
from wirebook_explorer.wire.declared.scope import Scope, Target, Targets
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import JsonPrinter, Warn, json_key
from wirebook_explorer.wire.scan import payload
from wirebook_explorer.wire.validate import Validator


class ResolvedPrinter(JsonPrinter):
    """ProtoJSON, but with each reference's target, each held message, and each notation.

    A target that has no label is printed whole. Within it, a reference back into the same list
    stays as it is stored, so cycles end and no target is printed twice inside itself.
    """

    def __init__(self, warn: Warn) -> None:
        super().__init__(warn)
        self._scope: Scope | None = None
        """That of the message being printed."""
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

    def fields(self, node: Node) -> dict[str, Any]:
        """A reference of zero is not written, but can still name an element."""
        printed = super().fields(node)
        for field in node.type.fields:
            is_implied = field.refers and not field.has_presence and not field.repeated
            if is_implied and json_key(field) not in printed:
                assert self._scope
                value = node[field.key]
                if self._scope.follow(field, value) and (target := self.element(field, value)):
                    printed[json_key(field)] = target
        return printed

    def field(self, node: Node, field: Field) -> Any:
        if field.refers and field.repeated:
            return self._references(field, node[field.key])
        if field.kind != "bytes" or node.type.full_name == ANY or not node.held_type(field):
            return super().field(node, field)
        held = [self._held(inner, field) for inner in node.messages_in(field)]
        return held if field.repeated else held[0]

    def element(self, field: Field, value: Any) -> Any:
        if field.refers:
            return self._references(field, [value])[0]
        if field.shows and (text := written(field, value)) is not None:
            return _in_json(field, value, text)
        if field.held_enum and value in field.held_enum.names:
            return field.held_enum.names[value]
        return super().element(field, value)

    def _references(self, field: Field, values: list[Any]) -> list[Any]:
        assert self._scope
        assert field.refers
        targets, none, stored = self._scope.targets(field), field.refers.none, super().element
        if targets is None or targets.field in self._entered:
            return [None if value == none else stored(field, value) for value in values]
        printed = self._printed.setdefault((targets, self._entered), {})
        for value in values:
            if value not in printed and value != none and (target := targets.find(value)):
                printed[value] = self._target(target, targets.field)
        return [
            None if value == none else printed[value] if value in printed else stored(field, value)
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
        return super().element(field, node.source.read(start, end - start))


def _in_json(field: Field, value: Any, text: str) -> Any:
    """A scaled number without a unit is a number. A size is rounded, so it keeps its count."""
    assert field.shows
    if field.shows.kind == "quantity" and not field.shows.unit:
        return json.loads(text)
    return f"{text} ({value})" if field.shows.kind == "size" and value >= 1000 else text
