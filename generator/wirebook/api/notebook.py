"""How a notebook displays a `Document`."""

from __future__ import annotations

import time
from html import escape

from wirebook.api.description import described
from wirebook_explorer.core.problems import group_repeats
from wirebook_explorer.document.document import Document

_PATIENCE_SECONDS = 10
_MOST_PROBLEMS = 20
_CELL = 'style="text-align: left; vertical-align: top"'


def as_html(document: Document) -> str:
    """A table of what `wirebook inspect` would print.

    Merely showing a value should not take minutes, so a very large input is shown unsummarised.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for _ in document.analyse():
        if time.monotonic() > deadline:
            break
    rows = list(described(document, "item="))
    if not document.is_analysed:
        rows.append(("Partly read", ["`summary` and `problems` read the rest."]))
    problems = group_repeats(document.problems)
    for repeated in problems[:_MOST_PROBLEMS]:
        first = repeated.listed[0]
        where = f"{first.file}: " if first.file and document.items else ""
        rows.append((first.severity.capitalize(), [where + repeated.message]))
    if len(problems) > _MOST_PROBLEMS:
        rows.append(("", [f"and {len(problems) - _MOST_PROBLEMS:,} more in `problems`"]))
    title = ": ".join(filter(None, (document.path or document.file.name, document.file.title)))
    body = "".join(
        f"<tr><th {_CELL}>{_text(label)}</th><td {_CELL}>{_text(*lines)}</td></tr>"
        for label, lines in rows
    )
    return f"<table><caption {_CELL}><b>{_text(title)}</b></caption>{body}</table>"


def _text(*lines: str) -> str:
    """In `code`, the one place where a notebook does not take `$` or `\\(` for mathematics."""
    shown = escape("\n".join(lines).encode(errors="backslashreplace").decode())
    return f'<code style="white-space: pre-wrap; font: inherit; background: none">{shown}</code>'
