"""`wirebook compare`."""

from __future__ import annotations

import sys
from dataclasses import replace

import click

from wirebook.api.schemas import load_schemas
from wirebook.cli.comparison import print_comparison
from wirebook.cli.console import progress_bar, safe
from wirebook.cli.inputs import Input, InputCommand, input_options, report, settle_what_is_read
from wirebook_explorer.comparing.documents import compare
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.problems import InputError


@click.command(
    "compare",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook compare model.onnx model_quantized.onnx
  wirebook compare expected.pb actual.pb --atol 1e-6
  wirebook compare train.tfrecord test.tfrecord --json
  git difftool -y -x 'wirebook compare' -- model.onnx""",
)
@input_options
@click.argument("other")
@click.option(
    "--atol", metavar="X", type=float, default=0, help="Allow real numbers to differ by this much."
)
@click.option(
    "--rtol",
    metavar="X",
    type=float,
    default=0,
    help="Allow them to differ further by this fraction of the number in OTHER.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(input: Input, other: str, atol: float, rtol: float, as_json: bool) -> None:
    """Say what differs between two files, and by how much.

    PATH is the old one and OTHER the new: two messages, streams, models, checkpoints, data sets or
    logs. The input options apply to both. The exit status is 0 only if both are sound and mean the
    same. To compare two schemas, use diff.
    """
    if input.path == other == "-":
        raise click.UsageError("Only one of the two can be standard input.")
    try:
        tolerance = Tolerance(atol, rtol)
    except InputError as error:
        raise click.UsageError(f"--{error}") from None
    schema = load_schemas(input.schemas)
    inputs = input, replace(input, path=other)
    old, new = (each.open(schema=schema) for each in inputs)
    for document in (old, new):
        settle_what_is_read(document)
    with progress_bar() as watch:
        result = finish(compare(old, new, tolerance, whole_folders=input.item is None), watch)
    if as_json:
        click.echo(json_text(result.as_json()))
    else:
        print_comparison(result, tolerance)
        for each, problems in zip(inputs, result.problems, strict=True):
            if problems:
                click.echo(f"In {safe(each.shown)}:", err=True)
                report(problems)
    sys.exit(0 if result.same else 1)
