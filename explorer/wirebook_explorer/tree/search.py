"""Finding fields by name or by value."""

from __future__ import annotations

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_MATCHES, MAX_SEARCHED_BYTES
from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.identify.files import File, TableFile
from wirebook_explorer.schema.model import Field
from wirebook_explorer.tree.item import TreeItem, descend
from wirebook_explorer.tree.sweep import Found, sweep
from wirebook_explorer.views.base import View
from wirebook_explorer.views.table import Column, Row, Table
from wirebook_explorer.wire import guess, paths, preview
from wirebook_explorer.wire.scan import NUMBER, Span, payload
from wirebook_explorer.wire.values import unpack


def search(file: File, root: TreeItem, query: str) -> Job[View]:
    """Names, text and enum values match in part and in any case; numbers match by value."""
    wanted, places = _Query(query), list[Place]()
    for entry in file.table.entries() if isinstance(file, TableFile) else ():
        if wanted.data in entry.key.lower():
            places.append(entry.source.place(entry.start, entry.end))
    for found in sweep(file, root.context.lens, "Searching"):
        if isinstance(found, Progress):
            yield found
            continue
        _, source, field, span, kind, _ = found
        if wanted.names(found) or wanted.is_in(source, field, span, kind):
            places.append(found.place)
            if len(places) >= MAX_MATCHES:
                break

    def row(index: int) -> Row:
        place = places[index]
        _, item = descend(root, place.start, place.end)
        return Row([item.path, item.type, item.value, place.start], place)

    columns = [
        Column("Path", code=True, width=44),
        Column("Type", code=True, width=14),
        Column("Value", code=True, width=44),
        Column("Offset", numeric=True, width=9),
    ]
    title = f"The first {MAX_MATCHES:,} matches" if len(places) >= MAX_MATCHES else "Matches"
    return Table(title, columns, len(places), row, when_empty=f"No name or value has “{query}”.")


class _Query:
    def __init__(self, query: str) -> None:
        self.text = query.strip().casefold()
        self.data = query.strip().encode().lower()
        self.numbers = _spellings(self.text)

    def names(self, found: Found) -> bool:
        """A number, such as `#3`, must match whole, and finds only fields without a schema."""
        if self.text.startswith("#"):
            return not found.field and self.text == paths.unknown_step(found.span[NUMBER])
        return not found.name.startswith("#") and self.text in found.name.casefold()

    def is_in(self, source: Source, field: Field | None, span: Span, kind: str) -> bool:
        kind = guess.PACKED.get(kind, kind)
        is_enum = bool(field and (field.enum or field.held_enum))
        if kind == "message":
            return False
        if not (self.numbers or is_enum or kind in ("string", "bytes")):
            return False
        start, end = payload(span)
        data = source.read(start, min(end - start, MAX_SEARCHED_BYTES))
        if kind == "bytes":
            return self.data in data.lower()
        if kind == "string":
            return self.text in data.decode("utf-8", "replace").casefold()
        texts = (preview.number_text(field, kind, number) for number in set(unpack(kind, data)))
        return any(t in self.numbers or (is_enum and self.text in t.casefold()) for t in texts)


def _spellings(text: str) -> set[str]:
    """The ways that a field with this value would print; none if it is not a number or a bool."""
    try:
        number = float(text)
    except ValueError:
        return {text} & {"true", "false"}
    is_small_whole = number.is_integer() and abs(number) < 2**53
    return {text, repr(number), *([str(int(number))] if is_small_whole else [])}
