"""Where a file's bytes go, by field path."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.identify.files import File, MessageFile
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.tree.sweep import Found, sweep
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Group, Later
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.treemap import Share, Treemap
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.scan import END, START

_MOST_MAP_KEYS = 64
"""A map's entries are told apart by key until its message has this many parts."""


def size_map(file: File, lens: Lens | None = None) -> Job[View]:
    """By field path, after any ways that the file's lens has of dividing it."""
    others = (yield from lens.size_maps()) if lens and file is lens.file else []
    if not others:
        return (yield from _by_path(file, lens))
    return Group([*others, Later("By field", partial(_by_path, file, lens))], "choice")


def _by_path(file: File, lens: Lens | None) -> Job[View]:
    whole = yield from measure(file, lens)
    rows = [
        Row(
            [
                path,
                Cell(byte_size(own), order=own, share=own / whole.size),
                Cell(f"{own / whole.size:.1%}", order=own),
                share.count,
                Cell(byte_size(share.size), order=share.size),
            ],
            share.place,
        )
        for own, path, share in sorted(_own_sizes(whole, ""), key=lambda row: -row[0])
    ]
    columns = [
        Column("Field path", code=True, width=60),
        Column("Own bytes", numeric=True, width=14),
        Column("Share", numeric=True, width=7),
        Column("Count", numeric=True, width=8),
        Column("With children", numeric=True, width=12),
    ]
    return Group([Treemap("Where the bytes go", whole), Table.of("By path", columns, rows)], "fill")


def measure(file: File, lens: Lens | None = None) -> Job[Share]:
    """Every occurrence of a path, summed, tags and lengths included."""
    whole = Share("")
    trail = [whole]
    for found in sweep(file, lens, "Measuring"):
        if isinstance(found, Progress):
            yield found
            continue
        parts, size = trail[found.depth].parts, found.span[END] - found.span[START]
        label = _label(found, parts)
        share = parts.get(label) or parts.setdefault(label, Share(label))
        if share.place is None or size > share.place.end - share.place.start:
            share.place = found.place
        share.size += size
        share.count += 1
        trail[found.depth + 1 :] = [share]
    in_fields = sum(part.size for part in whole.parts.values())
    whole.size = max(file.source.size, in_fields)
    if rest := whole.size - in_fields:
        label = "(undecoded)" if isinstance(file, MessageFile) else "(not in fields)"
        whole.parts[label] = Share(label, rest, 1, file.source.place(0, file.source.size))
    return whole


def _label(found: Found, known: dict[str, Share]) -> str:
    source, field, span = found.source, found.field, found.span
    if field and field.is_map:
        keyed = paths.step(source, field, span, 0)
        return keyed if keyed in known or len(known) < _MOST_MAP_KEYS else f"{field.name}[…]"
    return found.name


def _own_sizes(share: Share, path: str) -> Iterator[tuple[int, str, Share]]:
    for part in share.parts.values():
        inner = paths.join(path, part.label)
        yield part.size - sum(child.size for child in part.parts.values()), inner, part
        yield from _own_sizes(part, inner)
