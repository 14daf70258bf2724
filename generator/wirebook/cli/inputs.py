"""What the commands that read a file share: their input, and how they end."""

from __future__ import annotations

import functools
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wirebook.api.schemas import SchemaChoice, load_schemas
from wirebook.api.storage.local_files import FileSource
from wirebook.api.storage.opening import Found, MissingError, find, local_path
from wirebook.api.storage.urls import is_url, without_credentials
from wirebook.cli.console import err, problem_text, safe
from wirebook.cli.import_options import allow_missing_option, include_option
from wirebook.cli.outputs import is_same_file
from wirebook.cli.paths import LocalPath
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import ChoiceError, Problem, group_repeats
from wirebook_explorer.document.document import Document
from wirebook_explorer.export.doubts import require_no_doubt
from wirebook_explorer.identify.request import Request
from wirebook_explorer.items.item import Export
from wirebook_explorer.items.selection import describe
from wirebook_explorer.rows.shards import ShardRunner, run_here
from wirebook_explorer.schema.model import Schema

if TYPE_CHECKING:
    from wirebook.api.workers.dividing import Workers

_OPTIONS = (
    click.argument("path"),
    click.option(
        "--schemas",
        metavar="SOURCE",
        type=LocalPath(exists=True),
        help="A site folder, .proto files or a descriptor set. Default: the built-in schemas.",
    ),
    include_option,
    allow_missing_option,
    click.option(
        "--as",
        "as_",
        metavar="NAME",
        help="Read it as this format or message, or as `protobuf` for no schema.",
    ),
    click.option(
        "--item",
        metavar="PATH",
        help="What to read in a folder or archive, as inspect lists it. A pattern joins several.",
    ),
    click.option(
        "--layers",
        metavar="A,B",
        help="What to unwrap, outermost first, such as gzip,delimited; `none` for bare bytes.",
    ),
)
_OPTION_NAMES = {"schemas", "includes", "allow_missing", "as_", "item", "layers"}
_PATH_HELP = "A file, a folder, an archive, a URL, a quoted pattern, or - for standard input."


class InputCommand(click.Command):
    """A command with `input_options`. Its help lists its own options first, and then those."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own: list[tuple[str, str]] = []
        shared = [("PATH", _PATH_HELP)]
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                (shared if parameter.name in _OPTION_NAMES else own).append(row)
        for title, rows in (("Options", own), ("Input", shared)):
            with formatter.section(title):
                formatter.write_dl(rows)


@dataclass(frozen=True)
class Input:
    """The arguments that say what to read, and how."""

    path: str
    schemas: SchemaChoice
    as_: str | None
    item: str | None
    layers: str | None

    @property
    def shown(self) -> str:
        """The path, as messages may quote it."""
        return without_credentials(self.path) if is_url(self.path) else self.path

    def is_at(self, output: Path) -> bool:
        """Whether the path leads to this file on disk."""
        path = local_path(self.path)
        return path is not None and is_same_file(output, path)

    def find(self, schema: Schema) -> Found:
        if self.path == "-":
            return Found(self.path, [_spooled_stdin()])
        try:
            return find(self.path, schema)
        except MissingError as error:
            raise click.BadParameter(str(error), param_hint="PATH") from None

    def open(
        self,
        export: Export | None = None,
        workers: Workers | None = None,
        schema: Schema | None = None,
        found: Found | None = None,
    ) -> Document:
        """`schema` is its `schemas` and `found` its files, if the caller has those already."""
        schema = schema or load_schemas(self.schemas)
        request = self.request(schema)
        with _as_bad_option():
            contents = (found or self.find(schema)).contents(schema)
            return finish(contents.open(request, self.item, export, self._runner(schema, workers)))

    def _runner(self, schema: Schema, workers: Workers | None) -> ShardRunner:
        if workers is None:
            return run_here
        from wirebook.api.workers.dividing import DividingRunner

        return DividingRunner(schema, (self.as_, self.layers), workers)

    def request(self, schema: Schema) -> Request:
        with _as_bad_option():
            return Request.of(schema, self.as_, self.layers)


@contextmanager
def _as_bad_option() -> Iterator[None]:
    try:
        yield
    except ChoiceError as error:
        raise click.BadParameter(safe(str(error)), param_hint=f"--{error.option}") from None


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declares those arguments, and passes them to the command as one `Input`."""

    @functools.wraps(command)
    def with_input(
        path: str,
        schemas: Path | None,
        includes: tuple[Path, ...],
        allow_missing: bool,
        as_: str | None,
        item: str | None,
        layers: str | None,
        **others: Any,
    ) -> None:
        command(
            Input(path, SchemaChoice(schemas, includes, allow_missing), as_, item, layers), **others
        )

    for option in reversed(_OPTIONS):
        with_input = option(with_input)
    return with_input


def settle_what_is_read(document: Document, to: str = "json") -> None:
    """Ask the user if more than one thing could be meant. Otherwise say what was not obvious."""
    try:
        require_no_doubt(document, to)
    except ChoiceError as doubt:
        raise click.UsageError(f"{safe(str(doubt))} Choose with --{doubt.option}.") from None
    notes = [layer.note for layer in document.file.unwrapped if layer.note]
    if others := [
        item for item in document.items if not set(item.files) & set(document.item.files)
    ]:
        why = f", {document.why}" if document.why else ""
        notes.insert(0, f"Reading {describe([document.item])}{why}. Not read: {describe(others)}.")
    elif document.items and document.item.path != ".":
        notes.insert(0, f"Reading {describe([document.item])}.")
    for note in notes:
        click.echo(safe(note), err=True)


def is_input(output: Path, input: Input, document: Document) -> bool:
    sources = map(document.folder.source, document.item.files)
    paths = (each.path for each in sources if isinstance(each, FileSource))
    return input.is_at(output) or any(is_same_file(output, path) for path in paths)


def report(problems: Iterable[Problem]) -> None:
    for repeated in group_repeats(problems):
        err.print(problem_text(repeated), soft_wrap=True)


def exit_status(problems: Iterable[Problem]) -> int:
    return int(any(problem.severity == "error" for problem in problems))


def _spooled_stdin() -> FileSource:
    """On disk, since the parser reads at any offset and a pipe may outgrow memory."""
    folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
    copy = Path(folder, "stdin")
    with copy.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return FileSource(copy, "")
