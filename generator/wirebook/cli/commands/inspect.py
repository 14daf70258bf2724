"""`wirebook inspect`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import click

from wirebook.cli.console import progress_bar
from wirebook.cli.inputs import Input, InputCommand, exit_status, input_options
from wirebook.cli.meta_graphs import choose_meta_graph, tags_option
from wirebook.cli.workers import cluster_option, workers_at
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.document.document import Document
from wirebook_explorer.lenses.models.chosen_sizes import typed_size


@contextmanager
def _as_a_mistake_in_dim() -> Iterator[None]:
    try:
        yield
    except InputError as mistake:
        raise click.BadParameter(str(mistake), param_hint="'--dim'") from None


def _sizes(
    _context: click.Context, _option: click.Parameter, given: Sequence[str]
) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for text in given:
        name, _, number = (part.strip() for part in text.rpartition("="))
        if not name:
            raise click.BadParameter(f"{text!r} is not a name and a size, as in batch=1.")
        with _as_a_mistake_in_dim():
            size = typed_size(name, number)
        if sizes.setdefault(name, size) != size:
            raise click.BadParameter(f"{name} is given two different sizes.")
    return sizes


@click.command(
    "inspect",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook inspect model.onnx
  wirebook inspect model.onnx --dim batch=1 --strict
  wirebook inspect saved_model/ --json
  wirebook inspect runs.zip --item runs/ckpt-3
  wirebook inspect payload.bin --schemas protos/ --as shop.Order""",
)
@input_options
@tags_option
@click.option(
    "--dim",
    "dims",
    metavar="NAME=N",
    multiple=True,
    callback=_sizes,
    help="Set a dimension of a model's inputs, such as the batch size. For one without a name, "
    "NAME is INPUT[AXIS]. May be repeated.",
)
@click.option("--strict", is_flag=True, help="Exit with status 1 on a warning too.")
@cluster_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    input: Input,
    tags: str | None,
    dims: dict[str, int],
    strict: bool,
    cluster: str | None,
    as_json: bool,
) -> None:
    """Say what a file is, why, and what is wrong with it.

    Every field and checksum is checked. The exit status is 1 if the input is damaged or not
    recognised.
    """
    document = input.open(workers=workers_at(cluster))
    if tags is not None:
        choose_meta_graph(document, tags)
    if dims:
        with _as_a_mistake_in_dim():
            document.model().choose_dims(dims)
    with progress_bar() as watch:
        finish(document.analyse(), watch)
    if as_json:
        click.echo(json.dumps(_strict(findings(document)), indent=2))
    else:
        from wirebook.cli.summary import print_inspection

        print_inspection(document, input.shown)
    sys.exit(1 if strict and document.problems else exit_status(document.problems))


def findings(document: Document) -> dict[str, Any]:
    file = document.file
    return {
        "format": file.format_id,
        "message": file.message and file.message.full_name,
        "layers": file.layers,
        "alternatives": file.alternatives,
        "reasons": file.reasons,
        "records": document.record_count,
        "problems": [asdict(problem) for problem in document.problems],
        "summary": document.summary(),
        "path": document.path,
        "items": [item.as_json() for item in document.items],
    }


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return json_scalar(value)
