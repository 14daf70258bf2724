"""`wirebook decode`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from wirebook.cli.console import progress_bar
from wirebook.cli.endings import is_output_read
from wirebook.cli.inputs import exit_status, input_options, open_input, report
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.export.printing import printed


@click.command(
    "decode",
    epilog="""\b
Examples:
  wirebook decode graph.pb --to text
  wirebook decode train.tfrecord.gz | head -n 3
  wirebook decode graph.pbtxt --to bytes > graph.pb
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
def command(path: str, schemas: Path | None, as_: str | None, to: str) -> None:
    """Print a file's messages.

    PATH is a file, a folder, or - for standard input. From a damaged file, everything that
    survives is printed, and the exit status is 1.
    """
    if to == "bytes" and sys.stdout.isatty():
        raise click.UsageError("--to bytes writes binary data: redirect it to a file or a pipe.")
    document = open_input(path, schemas, as_)
    with progress_bar() as watch:
        for piece in printed(document, to):
            if not is_output_read():
                break
            if not isinstance(piece, Progress):
                sys.stdout.buffer.write(piece)
            elif not sys.stdout.isatty():
                watch(piece)
        sys.stdout.buffer.flush()
        finish(document.analyse(), watch)
    report(document.problems)
    sys.exit(exit_status(document.problems))
