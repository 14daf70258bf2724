"""`wirebook infer`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from wirebook.api.schemas import SchemaChoice
from wirebook.cli.console import progress_bar
from wirebook.cli.inputs import Input, exit_status, report
from wirebook.cli.outputs import OUTPUT, is_same_file, save
from wirebook.disk.walk import is_hidden, walk
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File
from wirebook_explorer.identify.request import SCHEMALESS
from wirebook_explorer.inference.proto_file import inferred_proto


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
@click.option("-o", "--output", type=OUTPUT, default="-", help="Default: standard output.")
def command(paths: tuple[str, ...], layers: str | None, output: Path) -> None:
    """Write a .proto file whose message, inferred.Root, reads these samples.

    Each PATH is a file, a folder of them, or - for standard input. Every record of a stream is a
    sample. If one is damaged, or no schema can read them all, the exit status is 1.
    """
    names = [name for path in paths for name in _files_at(path)]
    if any(is_same_file(output, Path(name)) for name in names):
        raise click.BadParameter("it would overwrite a sample.", param_hint="--output")
    files: list[File] = []
    problems: list[Problem] = []
    chunks = []
    try:
        with progress_bar() as watch:
            for name in names:
                document = Input(name, SchemaChoice(), SCHEMALESS, None, layers).open()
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


def _files_at(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    return sorted(map(str, walk(Path(path), skip=is_hidden).files))
