"""`wirebook query`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from wirebook.cli.console import err, out, progress_bar, safe
from wirebook.cli.endings import is_output_read
from wirebook.cli.inputs import Input, InputCommand, exit_status, input_options, is_input, report
from wirebook.cli.outputs import OUTPUT, STANDARD_OUTPUT, bytes_in
from wirebook.cli.questions import open_rows, pointing_at_mistakes, rows_option, where_option
from wirebook.cli.workers import cluster_option
from wirebook.disk.atomic import replacing
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import InputError, Problem, distinct
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.rows.queries import answers
from wirebook_explorer.rows.queries.query import Query

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_UNWRITTEN_SUFFIXES = (".parquet", ".arrow", ".feather", ".avro", ".tsv", ".xlsx", ".npy", ".npz")
"""Names that promise some other format, which the input's own must not pass for."""
_SHOWN_ROWS = 40
_SHOWN_CHARACTERS = 60
_NARROWEST_COLUMN = 12


@click.command(
    "query",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook query train.tfrecord --where 'label == 3' --select id --select 'len(tokens)'
  wirebook query train.tfrecord --where 'has(label)' -o clean.tfrecord
  wirebook query model.onnx --rows graph.node --where 'op_type == "Conv"' -o convs.csv
  wirebook query orders.bin --schemas protos/ --where 'any(i.price > 100 for i in items)'""",
)
@input_options
@rows_option
@where_option
@click.option(
    "--select",
    metavar="EXPR",
    multiple=True,
    help="A column of the answer. May be repeated. Default: whole rows.",
)
@click.option("--limit", metavar="N", type=click.IntRange(0), help="Stop after this many rows.")
@cluster_option
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    default=STANDARD_OUTPUT,
    help="The file to write: .csv, .jsonl, or by any other name the input's own format.",
)
def command(
    input: Input,
    rows: str | None,
    where: str | None,
    select: tuple[str, ...],
    limit: int | None,
    cluster: str | None,
    output: Path,
) -> None:
    """Filter a file's rows, and choose their columns.

    EXPR is a Python expression over a row's fields or features, with len, min, max, sum, any, all,
    abs, has, matches and string methods. A terminal gets a table, and a pipe gets JSON Lines. From
    a damaged file, the rows that survive are given, and the exit status is 1.
    """
    document, row_set = open_rows(input, rows, cluster)
    query = Query(row_set, document.lens.run_shards, where, select, limit)
    if output != STANDARD_OUTPUT and is_input(output, input, document):
        raise click.BadParameter("it would overwrite the input.", param_hint="--output")
    title, write = _writer(query, output)
    caveats: list[Problem] = []
    with pointing_at_mistakes(), progress_bar() as watch:
        finish(query.prepare(), watch)
        if output != STANDARD_OUTPUT:
            with replacing(output) as file:
                size = sum(map(file.write, bytes_in(write(query), watch, caveats)))
        elif sys.stdout.isatty():
            shown = list(_first_rows(query, limit or _SHOWN_ROWS, watch, caveats))
        else:
            sys.stdout.buffer.writelines(bytes_in(write(query), watch, caveats))
            sys.stdout.buffer.flush()
        if query.count != limit:
            finish(document.verify_files(), watch)
    tally = counted(query.count, "row")
    if query.count != limit and query.count < query.row_count:
        tally = f"{query.count:,} of {counted(query.row_count, 'row')}"
    if output == STANDARD_OUTPUT and sys.stdout.isatty():
        _print_table(list(answers.csv_titles(query)), shown)
        rest = f"; the first {len(shown)} are shown. For more, use --limit, -o or a pipe"
        out.print(f"{tally}{rest if len(shown) < query.count else ''}.", style="dim")
    problems = distinct([*document.problems, *query.problems, *caveats])
    report(problems)
    if output != STANDARD_OUTPUT:
        saved = f"Saved {tally} to {safe(str(output))} as {title} ({byte_size(size)})."
        err.print(saved, markup=False, soft_wrap=True)
    sys.exit(exit_status(problems))


def _writer(query: Query, output: Path) -> tuple[str, Callable[[Query], Iterator[Piece]]]:
    """The output's format, for people, and what writes it."""
    if output == STANDARD_OUTPUT:
        return "JSON Lines", _while_read
    if output.suffix.lower() in _JSON_SUFFIXES:
        return "JSON Lines", lambda query: answers.json_lines(query, "error")
    if output.suffix.lower() == ".csv":
        return "CSV", answers.csv_lines
    try:
        if output.suffix.lower() in _UNWRITTEN_SUFFIXES:
            raise InputError(f"Wirebook does not save rows as {output.suffix}.")
        return ",".join(answers.stream_of(query).layers), answers.own_format
    except InputError as refusal:
        raise click.BadParameter(
            f"{refusal} Name a .csv or .jsonl file.", param_hint="--output"
        ) from None


def _while_read(query: Query) -> Iterator[Piece]:
    for piece in answers.json_lines(query, "warning"):
        yield piece
        if not is_output_read():  # The rest is still checked, so that the exit status is true.
            query.write_no_more_than(0)


def _first_rows(
    query: Query, most: int, watch: Callable[[Progress], None], caveats: list[Problem]
) -> Iterator[list[Any]]:
    """The cells of so many rows. The others are only counted."""
    titles, count = answers.csv_titles(query), 0
    query.write_no_more_than(most)
    for item in answers.json_rows(query, "warning"):
        if isinstance(item, Progress):
            watch(item)
        elif isinstance(item, Problem):
            caveats.append(item)
        else:
            yield from (answers.cells_of(row, titles) for row in item[: max(most - count, 0)])
            count += len(item)


def _print_table(titles: list[str], rows: list[list[Any]]) -> None:
    from wirebook.cli.tables import print_table

    def text(value: Any) -> str:
        spelt = "" if value is None else value if isinstance(value, str) else json_text(value)
        return shortened(spelt, _SHOWN_CHARACTERS)

    columns = [
        (title, [row[index] for row in rows])
        for index, title in enumerate(titles)
        if len(titles) < 8 or any(row[index] not in (None, [], {}, "") for row in rows)
    ]
    fitting = columns[: max(1, out.width // _NARROWEST_COLUMN)]
    numeric = [all(isinstance(v, int | float | None) for v in values) for _, values in fitting]
    if rows:
        lines = zip(*(map(text, values) for _, values in fitting), strict=True)
        print_table([title for title, _ in fitting], lines, numeric)
    if len(fitting) < len(columns):
        more = counted(len(columns) - len(fitting), "more column")
        out.print(f"{more} would not fit. Choose with --select.", style="dim")
