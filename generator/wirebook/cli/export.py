"""`wirebook export`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import click

from wirebook.api.opening import FileSource
from wirebook.cli.console import err, progress_bar, safe
from wirebook.cli.inputs import exit_status, input_options, open_input, report
from wirebook.disk.atomic import replacing
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.wording import byte_size, listed
from wirebook_explorer.document.document import Document
from wirebook_explorer.export.printing import printed, records_csv
from wirebook_explorer.identify.files import UNKNOWN

What = Literal["scalars", "tensors", "records"]
_SUFFIXES = {"scalars": [".csv"], "tensors": [".npz"], "records": [".csv", ".jsonl"]}


@click.command(
    "export",
    epilog="""\b
Examples:
  wirebook export logs/ scalars -o loss.csv
  wirebook export model.onnx tensors -o weights.npz
  wirebook export train.tfrecord records -o train.jsonl""",
)
@input_options
@click.argument("what", type=click.Choice(list(_SUFFIXES)))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Scalars go to .csv, tensors to .npz, and records to .csv or .jsonl.",
)
def command(path: str, schemas: Path | None, as_: str | None, what: What, output: Path) -> None:
    """Save a file's scalars, tensors or records.

    PATH is a file, a folder, or - for standard input. From a damaged file, everything that
    survives is saved, and the exit status is 1. If the export fails, an earlier file stays whole.
    """
    suffix = output.suffix.lower()
    if suffix not in _SUFFIXES[what]:
        message = f"{what} are saved as {listed(_SUFFIXES[what], 'or')}."
        raise click.BadParameter(message, param_hint="--output")
    document = open_input(path, schemas, as_)
    if _is_input(output, document):
        raise click.BadParameter("it would overwrite the input.", param_hint="--output")
    try:
        with progress_bar() as watch:
            finish(document.analyse(), watch)
            pieces = _pieces(document, what, suffix)
            with replacing(output) as file:
                for piece in pieces:
                    watch(piece) if isinstance(piece, Progress) else file.write(piece)
    finally:
        report(document.problems)
    size = byte_size(output.stat().st_size)
    err.print(f"Saved {safe(str(output))} ({size}).", markup=False, soft_wrap=True)
    sys.exit(exit_status(document.problems))


def _is_input(output: Path, document: Document) -> bool:
    file = document.folder.source(document.file.name)
    return isinstance(file, FileSource) and output.exists() and output.samefile(file.path)


def _pieces(document: Document, what: What, suffix: str) -> Iterator[bytes | Progress]:
    file = document.file
    if what == "tensors":
        from wirebook_explorer.tensors.export import write_npz

        if tensors := list(document.lens.tensors()):
            return write_npz(tensors)
    elif pieces := document.lens.export(what, suffix):
        return pieces
    elif what == "records" and file.format_id != UNKNOWN:
        return printed(document, "json") if suffix == ".jsonl" else records_csv(document)
    raise InputError(f"There are no {what} to export: the input's format is {file.format_id}.")
