"""`wirebook infer`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from wirebook.api.schemas import SchemaChoice, load_schemas
from wirebook.api.storage.local_files import FileSource
from wirebook.api.storage.opening import Found
from wirebook.cli.console import progress_bar
from wirebook.cli.inputs import Input, exit_status, report
from wirebook.cli.outputs import OUTPUT, is_same_file, save
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.files import File
from wirebook_explorer.identify.request import SCHEMALESS
from wirebook_explorer.inference.proto_file import inferred_proto
from wirebook_explorer.items.folder import is_hidden


@click.command(
    "infer",
    epilog="""\b
Examples:
  wirebook infer captures/*.bin -o captured.proto
  wirebook decode captures/1.bin --schemas captured.proto --as inferred.Root""",
)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--layers", metavar="A,B", help="What to unwrap, outermost first; `none` for bare bytes."
)
@click.option(
    "-o", "--output", type=OUTPUT, default="-", help="The file to write. Default: standard output."
)
def command(paths: tuple[str, ...], layers: str | None, output: Path) -> None:
    """Write a .proto file for messages that have no schema.

    Each PATH is a file, a folder, or - for standard input. Every file, and every record of a
    stream, is a sample of one message, inferred.Root. The exit status is 1 if a sample is damaged,
    or if no schema can read them all.
    """
    inputs = [Input(path, SchemaChoice(), SCHEMALESS, None, layers) for path in paths]
    schema = load_schemas(SchemaChoice())
    samples = [(input, source) for input in inputs for source in _samples_in(input.find(schema))]
    if any(isinstance(s, FileSource) and is_same_file(output, s.path) for _, s in samples):
        raise click.BadParameter("it would overwrite a sample.", param_hint="--output")
    files: list[File] = []
    problems: list[Problem] = []
    chunks = []
    try:
        with progress_bar() as watch:
            for input, source in samples:
                document = input.open(schema=schema, found=Found(input.shown, [source]))
                finish(document.analyse(), watch)
                files += document.files
                problems += document.problems
            for piece in inferred_proto(files):
                if isinstance(piece, Progress):
                    watch(piece)
                elif isinstance(piece, Problem):
                    problems.append(piece)
                else:
                    chunks.append(piece)
    finally:
        report(problems)
    save(chunks, output)
    sys.exit(exit_status(problems))


def _samples_in(found: Found) -> list[Source]:
    sources = sorted(found.sources, key=lambda source: source.name)
    return [each for each in sources if not (found.is_folder and is_hidden(each.name))]
