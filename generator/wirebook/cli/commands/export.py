"""`wirebook export`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from wirebook.cli.console import err, progress_bar, safe
from wirebook.cli.inputs import (
    Input,
    InputCommand,
    exit_status,
    input_options,
    is_input,
    report,
    settle_what_is_read,
)
from wirebook.cli.meta_graphs import choose_meta_graph, mention_other_meta_graphs, tags_option
from wirebook.cli.outputs import bytes_in
from wirebook.cli.paths import LocalPath
from wirebook.disk.atomic import replacing
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import InputError, Problem, distinct
from wirebook_explorer.core.wording import byte_size, listed
from wirebook_explorer.document.document import Document
from wirebook_explorer.export.printing import printed, records_csv
from wirebook_explorer.identify.files import UnknownFile
from wirebook_explorer.items.item import Export

_SUFFIXES = {"scalars": [".csv"], "tensors": [".npz"], "records": [".csv", ".jsonl"]}


@click.command(
    "export",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook export logs/ scalars -o loss.csv
  wirebook export model.onnx tensors -o weights.npz
  wirebook export train.tfrecord records -o train.jsonl""",
)
@input_options
@tags_option
@click.argument("what", type=click.Choice(list(_SUFFIXES)))
@click.option(
    "-o",
    "--output",
    required=True,
    type=LocalPath(dir_okay=False),
    help="The file to write: .csv for scalars, .npz for tensors, .csv or .jsonl for records.",
)
def command(input: Input, what: Export, tags: str | None, output: Path) -> None:
    """Save a file's scalars, tensors or records.

    If the input is damaged, or the output cannot hold some of it, the rest is saved and the exit
    status is 1. If the export fails, an earlier file stays whole.
    """
    suffix = output.suffix.lower()
    if suffix not in _SUFFIXES[what]:
        message = f"{what} are saved as {listed(_SUFFIXES[what], 'or')}."
        raise click.BadParameter(message, param_hint="--output")
    document, caveats = input.open(what), list[Problem]()
    if is_input(output, input, document):
        raise click.BadParameter("it would overwrite the input.", param_hint="--output")
    settle_what_is_read(document)
    if tags is not None:
        choose_meta_graph(document, tags)
    try:
        with progress_bar() as watch:
            finish(document.analyse(), watch)
            if what == "tensors" and tags is None:
                mention_other_meta_graphs(document)
            pieces = _pieces(document, what, suffix)
            with replacing(output) as file:
                size = sum(map(file.write, bytes_in(pieces, watch, caveats)))
    finally:
        problems = distinct([*document.problems, *caveats])
        report(problems)
    err.print(f"Saved {safe(str(output))} ({byte_size(size)}).", markup=False, soft_wrap=True)
    sys.exit(exit_status(problems))


def _pieces(document: Document, what: Export, suffix: str) -> Iterator[Piece]:
    file = document.file
    if what == "tensors":
        from wirebook_explorer.tensors.export import write_npz

        if tensors := list(document.tensors()):
            return write_npz(tensors)
    elif pieces := document.lens.export(what, suffix):
        return pieces
    elif what == "records" and not isinstance(file, UnknownFile):
        if suffix == ".csv":
            return records_csv(document.files)
        return printed(document.files, "json", losses="error")
    raise InputError(f"There are no {what} to export: the input's format is {file.format_id}.")
