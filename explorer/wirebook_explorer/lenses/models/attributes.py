"""A node's attributes, set beside those that its op declares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from wirebook_explorer.views.basic import Fact


class Attribute(NamedTuple):
    """One attribute, as an op's definition declares it."""

    type: str
    """Empty if the definition does not say."""
    default: str | None = None
    """Written as a node's own value would be."""
    is_required: bool = False


def attribute_facts(given: Iterable[Fact], declared: Mapping[str, Attribute]) -> Iterator[Fact]:
    """The attributes that a node sets, with their types, and then those that it leaves unset."""
    unset = dict(declared)
    for fact in given:
        attribute = declared.get(fact.label)
        unset.pop(fact.label, None)
        if attribute is None:
            yield fact
            continue
        differs = attribute.default not in (None, fact.value)
        default = f"the default is {attribute.default}" if differs else ""
        yield replace(fact, note=_joined(attribute.type, fact.note, default))
    for name, (type, default_value, is_required) in unset.items():
        if default_value is not None:
            yield Fact(name, default_value, note=_joined(type, "by default"), code=True)
        else:
            yield Fact(name, "not set", note=_joined(type, "required" if is_required else ""))


def _joined(*notes: str) -> str:
    return ", ".join(filter(None, notes))
