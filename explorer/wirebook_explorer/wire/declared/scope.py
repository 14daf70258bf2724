"""A message with those around it, which is where its references are looked up."""

from __future__ import annotations

from typing import Any, NamedTuple

from wirebook_explorer.core.source import Place
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import END, START, Span


class Target(NamedTuple):
    """One element of a list, or one value of a map."""

    scope: Scope
    """That of the message which has the list or the map."""
    field: Field
    """The list, or the `value` field of the map's entries."""
    value: Any
    """A number, a string, bytes or a Node."""
    span: Span
    """The element, the map's entry, or the packed run that the number is in."""

    @property
    def place(self) -> Place:
        return self.scope.node.source.place(self.span[START], self.span[END])


class Targets:
    """One list or map, and its elements by position, by map key, or by their field `key`."""

    def __init__(self, scope: Scope, field: Field, key: str | None) -> None:
        self.field, self.key, self._scope = field, key, scope
        node, spans = scope.node, scope.node.spans(field.key)
        self._numbers: list[Any] = []
        self._by_key: dict[Any, Span] | None = None
        if field.packable:
            runs = [(span, node.values_in(field, span)) for span in spans]
            self._numbers = [number for _, numbers in runs for number in numbers]
            spans = [span for span, numbers in runs for _ in numbers]
        elif field.is_map:
            self._by_key = {key: entry.pieces[0] for key, entry in node.entries(field.key).items()}
        elif key:
            self._by_key = {}
            for element in node.each(field.key):
                self._by_key.setdefault(element[key], element.pieces[0])
        self._spans = spans

    def __len__(self) -> int:
        return len(self._spans)

    def __contains__(self, value: Any) -> bool:
        return 0 <= value < len(self._spans) if self._by_key is None else value in self._by_key

    def find(self, value: Any) -> Target | None:
        """The element that a reference with this value names; None if it dangles."""
        if value not in self:
            return None
        field, node = self.field, self._scope.node
        span = self._spans[value] if self._by_key is None else self._by_key[value]
        if field.message:
            inner = Node(node.source, field.message, [span], node.depth + 1)
            element = inner["value"] if field.is_map else inner
        else:
            element = self._numbers[value] if field.packable else node.values_in(field, span)[0]
        return Target(self._scope, field.element, element, span)


class Scope:
    """Making one reads nothing. It holds the tables that references need, so keep it for reuse."""

    __slots__ = ("_tables", "node", "parent")

    def __init__(self, node: Node, parent: Scope | None = None) -> None:
        self.node, self.parent = node, parent
        self._tables: dict[tuple[str, str | None], Targets] = {}

    def targets(self, field: Field) -> Targets | None:
        """What a field refers into. None if no message around it has that, as for a part alone."""
        reference, scope = field.refers, self
        assert reference, field.full_name
        while True:
            owner = scope.node.type
            for name in reference.to:
                if name.rpartition(".")[0] == owner.full_name:
                    return scope._table(owner.schema.fields[name], reference.key)
            if scope.parent is None:
                return None
            scope = scope.parent

    def follow(self, field: Field, value: Any) -> Target | None:
        """What one value of a field refers to, if it is a reference and leads somewhere."""
        if not field.refers or value == field.refers.none:
            return None
        targets = self.targets(field)
        return None if targets is None else targets.find(value)

    def followed(self, node: Node, name: str) -> list[Any]:
        """All that a field of a message inside this one refers to, less whatever dangles."""
        field, scope = node.type.by_key[name], Scope(node, self)
        targets = (scope.follow(field, v) for v in (node[name] if field.repeated else [node[name]]))
        return [target.value for target in targets if target]

    def _table(self, field: Field, key: str | None) -> Targets:
        name = field.full_name, key
        if name not in self._tables:
            self._tables[name] = Targets(self, field, key)
        return self._tables[name]
