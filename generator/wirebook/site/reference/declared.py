"""What `formats.toml` declares about a field's values, in words, for the field's row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from markupsafe import Markup

from wirebook_explorer.schema.declarations import Cases, Notation, Reference
from wirebook_explorer.schema.model import Field, Schema

_TICKS = {
    "s": "seconds",
    "ms": "milliseconds",
    "us": "microseconds",
    "ns": "nanoseconds",
    "ps": "picoseconds",
}
_NOTATIONS = {
    "size": "a size in bytes",
    "hex": "hex digits",
    "uuid": "a UUID of 16 bytes",
    "ip": "an IP address",
    "text": "UTF-8 text",
}


class Link(Protocol):
    def __call__(self, full_name: str, text: str = "") -> Markup: ...


def declared_notes(member: Field, schema: Schema, link: Link) -> Iterator[tuple[str, Markup]]:
    """A label and its content for each declaration. Those of a map are about its values."""
    field = member.element
    if field.holds:
        yield "holds", link(field.holds)
    if field.cases:
        yield "holds", _cases(field, field.cases, schema, link)
    if field.refers:
        yield "refers to", _reference(field.refers, schema, link)
    if field.shows:
        yield "shown as", _notation(field.shows)


def declared_names(member: Field) -> list[str]:
    """The definitions that its declarations name, which therefore count it among their users."""
    field = member.element
    return [field.holds] if field.holds else [*field.cases.messages.values()] if field.cases else []


def _cases(field: Field, cases: Cases, schema: Schema, link: Link) -> Markup:
    owner = field.extendee or field.full_name.rpartition(".")[0]
    selector = schema.messages[owner].by_key[cases.by]
    enum = selector.enum or selector.held_enum
    rows = [
        Markup("<tr><td>{}</td><td>{}</td></tr>").format(
            link(f"{enum.full_name}.{value}") if enum else _code(value), link(name)
        )
        for value, name in cases.messages.items()
    ]
    return Markup(
        'the message that {} chooses, and otherwise plain bytes<table class="cases">'
        "<thead><tr><th>{}</th><th>Message</th></tr></thead><tbody>{}</tbody></table>"
    ).format(link(selector.full_name), selector.name, Markup().join(rows))


def _reference(reference: Reference, schema: Schema, link: Link) -> Markup:
    places = []
    for name in reference.to:
        target = schema.fields[name]
        if reference.key:
            how = Markup("by its {}").format(link(f"{target.type_name}.{reference.key}"))
        else:
            how = Markup("by its key" if target.is_map else "by position, from 0")
        title = ".".join(name.split(".")[-2:])
        places.append(Markup("an entry of {}, {}").format(link(name, title), how))
    text = Markup("; or ").join(places)
    if reference.none is None:
        return text
    return text + Markup("; {} means none").format(_code(reference.none))


def _notation(notation: Notation) -> Markup:
    match notation.kind:
        case "time":
            return Markup("a time, in {} since 1970 began in UTC").format(_TICKS[notation.unit])
        case "duration":
            return Markup("a duration, in {}").format(_TICKS[notation.unit])
        case "quantity":
            scaled = "the number" if notation.scale == 1 else f"the number times {notation.scale}"
            return Markup("{}, in {}" if notation.unit else "{}{}").format(scaled, notation.unit)
    return Markup("{}").format(_NOTATIONS[notation.kind])


def _code(value: object) -> Markup:
    return Markup("<code>{}</code>").format('""' if value == "" else value)
