"""What `wirebook inspect` prints for people."""

from __future__ import annotations

import textwrap

from rich.text import Text

from wirebook.api.description import described
from wirebook.cli.console import out, problem_text, safe
from wirebook_explorer.core.problems import group_repeats
from wirebook_explorer.document.document import Document


def print_inspection(document: Document, path: str) -> None:
    file = document.file
    name = "standard input" if path == "-" else path
    out.print(Text.assemble((safe(name), "bold"), ": ", (safe(file.title), "bold cyan")))
    rows = [(_one_line(label), lines) for label, lines in described(document, "--item")]
    margin = max(len(label) for label, _ in rows) + 4
    for label, lines in rows:
        for line in lines:
            indent = " " * (len(line) - len(line.lstrip()) + 2)
            room = max(out.width - margin, 40)
            for piece in textwrap.wrap(_one_line(line), room, subsequent_indent=indent):
                out.print(Text.assemble((f"  {label}".ljust(margin), "dim"), piece), soft_wrap=True)
                label = ""
    out.print()
    for repeated in group_repeats(document.problems):
        out.print(problem_text(repeated), soft_wrap=not out.is_terminal)
    if not document.problems:
        out.print("No problems found.", style="green")


def _one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n")
