"""A table in a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.text import Text

from wirebook.cli.console import out, safe

_UNLIMITED = 10_000


def print_table(
    titles: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool]
) -> None:
    """In a terminal, the widest columns of text are cut to make it fit."""
    cells = [[Text(safe(cell.replace("\n", "↵"))) for cell in row] for row in (titles, *rows)]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    room = (out.width if out.is_terminal else _UNLIMITED) - 2 * (len(widths) - 1)
    while sum(widths) > room and max(widths) > 1:
        widest = max(
            range(len(widths)), key=lambda n: (widths[n] > 8 and not numeric[n], widths[n])
        )
        widths[widest] -= 1
    for number, row in enumerate(cells):
        for cell, width, is_number in zip(row, widths, numeric, strict=True):
            cell.truncate(width, overflow="ellipsis")
            cell.align("right" if is_number else "left", width)
        line = Text("  ").join(row)
        line.rstrip()
        out.print(line, style="bold" if number == 0 else "", soft_wrap=True)
