"""What `query` and `stats` share: their rows, their filter, and how a mistake in it is shown."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.cells import cell_len

from wirebook.cli.console import safe
from wirebook.cli.inputs import Input, settle_what_is_read
from wirebook.cli.workers import workers_at
from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.document.document import Document
from wirebook_explorer.rows.expressions.syntax import ExpressionError
from wirebook_explorer.rows.row_set import RowSet

_CONTEXT_CHARACTERS = 60

rows_option = click.option(
    "--rows",
    metavar="FIELD",
    help="Take each message at this path, such as graph.node, as a row. Default: each record.",
)
where_option = click.option(
    "--where",
    metavar="EXPR",
    help="Keep the rows for which this is true, such as 'label == 3 and len(tokens) > 5'.",
)


def open_rows(input: Input, path: str | None, cluster: str | None) -> tuple[Document, RowSet]:
    document = input.open("records", workers_at(cluster))
    settle_what_is_read(document)
    try:
        return document, document.rows(path)
    except ChoiceError as error:
        raise click.BadParameter(safe(str(error)), param_hint="--rows") from None


@contextmanager
def pointing_at_mistakes() -> Iterator[None]:
    """A mistake in an expression is wrong usage, shown with a mark under it."""
    try:
        yield
    except ExpressionError as error:
        text = error.text.replace("\n", " ")
        first = max(0, error.start - _CONTEXT_CHARACTERS)
        before = safe("…" * bool(first) + text[first : error.start])
        wrong = safe(text[error.start : error.end][:_CONTEXT_CHARACTERS])
        after = safe(text[error.start :][len(wrong) :][:_CONTEXT_CHARACTERS])
        mark = " " * cell_len(before) + "^" * max(1, cell_len(wrong))
        click.echo(f"error: column {error.start + 1}: {safe(error.reason)}", err=True)
        click.echo(f"  {before}{wrong}{after}\n  {mark}", err=True)
        raise click.exceptions.Exit(2) from None
