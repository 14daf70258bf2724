"""What `inspect`, `decode` and `export` share: their input, and how they end."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from wirebook.api.opening import FileSource, open_document
from wirebook.api.schemas import load_schemas
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.identifier import UnknownChoiceError

F = TypeVar("F", bound=Callable[..., Any])


def input_options(command: F) -> F:
    command = click.option(
        "--as",
        "as_",
        metavar="FORMAT_OR_MESSAGE",
        help="Read it as this format or message, or as `protobuf` for no schema.",
    )(command)
    command = click.option(
        "--schemas",
        metavar="SOURCE",
        type=click.Path(exists=True, path_type=Path),
        help="A site folder, .proto files or a descriptor set. Default: the built-in schemas.",
    )(command)
    return click.argument("path")(command)


def open_input(path: str, schemas: Path | None, as_: str | None) -> Document:
    schema = load_schemas(schemas)
    try:
        if path == "-":
            return Document(schema, [_spooled_stdin()], as_)
        return open_document(path, schema, as_)
    except UnknownChoiceError as error:
        raise click.BadParameter(str(error), param_hint="--as") from None
    except FileNotFoundError:
        raise click.BadParameter(f"{path!r} does not exist.", param_hint="PATH") from None


def report(problems: Iterable[Problem]) -> None:
    for problem in problems:
        from wirebook.cli.console import err, problem_text

        err.print(problem_text(problem), soft_wrap=True)


def exit_status(problems: Iterable[Problem]) -> int:
    return int(any(problem.severity == "error" for problem in problems))


def _spooled_stdin() -> FileSource:
    """On disk, since the parser reads at any offset and a pipe may outgrow memory."""
    folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
    copy = Path(folder, "stdin")
    with copy.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return FileSource(copy, "")
