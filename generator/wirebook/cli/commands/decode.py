"""`wirebook decode`."""

from __future__ import annotations

import sys

import click

from wirebook.cli.console import progress_bar
from wirebook.cli.endings import is_output_read
from wirebook.cli.inputs import (
    Input,
    InputCommand,
    exit_status,
    input_options,
    report,
    settle_what_is_read,
)
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.export.printing import printed


@click.command(
    "decode",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook decode graph.pb --to text
  wirebook decode train.tfrecord.gz | head -n 3
  wirebook decode graph.pbtxt --to bytes > graph.pb
  wirebook decode cpu.pprof --schemas protos/ --resolve
  echo CJYB | wirebook decode -""",
)
@input_options
@click.option(
    "--to",
    type=click.Choice(["json", "text", "bytes"]),
    default="json",
    help="json (default): ProtoJSON, a line for each message. text: text format. "
    "bytes: the binary encoding, unwrapped.",
)
@click.option(
    "--resolve",
    is_flag=True,
    help="Follow formats.toml: print each reference as its target, each held message as an "
    "object, and times, sizes and the like as people write them. In text format, as comments.",
)
def command(input: Input, to: str, resolve: bool) -> None:
    """Print a file's messages as JSON or text format.

    From a damaged file, all that survives is printed, and the exit status is 1.
    """
    if to == "bytes" and resolve:
        raise click.UsageError(
            "--resolve changes how values are written: use it with json or text."
        )
    if to == "bytes" and sys.stdout.isatty():
        raise click.UsageError("--to bytes writes binary data: redirect it to a file or a pipe.")
    document, warnings = input.open(), []
    settle_what_is_read(document, to)
    with progress_bar() as watch:
        for piece in printed(document.files, to, resolve=resolve):
            if isinstance(piece, bytes):
                sys.stdout.buffer.write(piece)
            elif isinstance(piece, Problem):
                warnings.append(piece)
            elif not is_output_read():
                break  # The rest is still checked, so that the exit status is true.
            elif not sys.stdout.isatty():
                watch(piece)
        sys.stdout.buffer.flush()
        finish(document.analyse(), watch)
    report([*document.problems, *warnings])
    sys.exit(exit_status(document.problems))
