"""Finding the references inside a message: those that dangle, and those that lead to one entry."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import counted, escaped
from wirebook_explorer.schema.model import Field, Message, Schema
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.declared.scope import Scope, Targets
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.scan import END, NUMBER, START, Span

_MESSAGES_PER_STEP = 256


class Occurrence(NamedTuple):
    """One occurrence of a field that refers. A packed run has several values."""

    scope: Scope
    field: Field
    span: Span
    values: list[Any]
    targets: Targets

    @property
    def place(self) -> Place:
        return self.scope.node.source.place(self.span[START], self.span[END])

    def path_from(self, root: Scope) -> str:
        steps, scope, span = [], self.scope, self.span
        while True:
            field = scope.node.type.by_number[span[NUMBER]]
            index = _index_of(span, scope.node.spans(field.key))
            steps.append(paths.step(scope.node.source, field, span, index))
            if scope is root or scope.parent is None:
                return ".".join(reversed(steps))
            scope, span = scope.parent, scope.node.pieces[0]


def _index_of(span: Span, spans: list[Span]) -> int:
    return bisect_left(spans, span[START], key=lambda each: each[START])


def may_refer(type: Message) -> frozenset[str]:
    """The keys of its fields that are references, or that can have one somewhere inside."""
    return _fields_that_may_refer(type.schema)[type]


@lru_cache(maxsize=4)
def _fields_that_may_refer(schema: Schema) -> dict[Message, frozenset[str]]:
    found: dict[Message, set[str]] = {message: set() for message in schema.messages.values()}
    members = [(owner, field) for owner in found for field in owner.by_number.values()]
    waiting = [(owner, field) for owner, field in members if field.refers]
    if waiting and (wrapper := schema.messages.get(ANY)):
        waiting.append((wrapper, wrapper.by_key["value"]))
    holders: dict[Message, list[tuple[Message, Field]]] = {}
    for owner, field in members if waiting else ():
        for inner in schema.messages_in(field):
            holders.setdefault(inner, []).append((owner, field))
    while waiting:
        owner, field = waiting.pop()
        found[owner].add(field.key)
        waiting += holders.pop(owner, ())
    return {message: frozenset(keys) for message, keys in found.items()}


def occurrences(root: Scope, label: str) -> Iterator[Occurrence | Progress]:
    """Every reference in a message, at any depth, for which there is a list or map to look in."""
    waiting, count = [iter([root])], 0
    while waiting:
        if (scope := next(waiting[-1], None)) is None:
            waiting.pop()
            continue
        node, keys = scope.node, may_refer(scope.node.type)
        fields = [field for field in node.present() if field.key in keys] if keys else []
        for field in fields:
            if field.refers and (targets := scope.targets(field)) is not None:
                spans = node.spans(field.key)
                for span in spans if field.repeated else spans[-1:]:
                    yield Occurrence(scope, field, span, node.values_in(field, span), targets)
        waiting.append(_inside(scope, [field for field in fields if not field.refers]))
        if (count := count + 1) % _MESSAGES_PER_STEP == 0:
            yield Progress(label, node.place.start, node.source.likely_size)


def _inside(scope: Scope, fields: list[Field]) -> Iterator[Scope]:
    for field in fields:
        yield from (Scope(inner, scope) for inner in scope.node.messages_in(field))


def dangling(root: Node, path: str) -> Iterator[Problem | Progress]:
    """A warning for each reference that names nothing. `path` is that of the message itself."""
    scope = Scope(root)
    for found in occurrences(scope, "Checking references"):
        if isinstance(found, Progress):
            yield found
            continue
        assert found.field.refers
        for value in dict.fromkeys(found.values):
            if value not in found.targets and value != found.field.refers.none:
                where = paths.join(path, found.path_from(scope))
                text = f"The reference {where} leads nowhere: {_lacks(found.targets, value)}."
                offset = found.span[START]
                yield Problem.at(
                    root.source, offset, "dangling-reference", text, severity="warning", path=where
                )


def _lacks(targets: Targets, value: Any) -> str:
    name = targets.field.name
    spelt = escaped(value, 60) if isinstance(value, str) else repr(value)
    if targets.key:
        return f"no element of {name} has the {targets.key} {spelt}"
    if targets.field.is_map:
        return f"{name} has no key {spelt}"
    return f"it is {spelt}, and {name} has {counted(len(targets), 'element')}"


def is_referred_to(field: Field, schema: Schema) -> bool:
    """Whether any field is declared to refer into this list or map."""
    references = (each.refers for each in schema.fields.values() if each.refers)
    return any(field.full_name in reference.to for reference in references)


def referrers(owner: Scope, field: Field, element: Span) -> Job[list[Occurrence]]:
    """The references that lead to one element of the `owner`'s list or map."""
    found, leads_there = [], dict[tuple[Targets, Any], bool]()
    for each in occurrences(owner, "Finding references"):
        if isinstance(each, Progress):
            yield each
        elif each.targets.field is field:
            assert each.field.refers
            keys = [(each.targets, v) for v in each.values if v != each.field.refers.none]
            for targets, value in (key for key in keys if key not in leads_there):
                target = targets.find(value)
                leads_there[targets, value] = target is not None and target.span == element
            if any(leads_there[key] for key in keys):
                found.append(each)
    return found
