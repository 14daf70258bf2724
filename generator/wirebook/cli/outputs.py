"""The file that a command writes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import click

from wirebook.api.storage.local_files import FileSource
from wirebook.cli.console import err, safe
from wirebook.cli.paths import LocalPath
from wirebook.disk.atomic import replacing
from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Slice
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.wire.values import is_text

STANDARD_OUTPUT = Path("-")
OUTPUT = LocalPath(dir_okay=False, allow_dash=True)


def is_same_file(output: Path, path: Path) -> bool:
    return output != STANDARD_OUTPUT and output.exists() and path.exists() and output.samefile(path)


def bytes_in(
    pieces: Iterable[Piece], watch: Callable[[Progress], None], caveats: list[Problem]
) -> Iterator[bytes]:
    """A writer's bytes. Its progress goes to `watch`, and its problems to `caveats`."""
    for piece in pieces:
        if isinstance(piece, Progress):
            watch(piece)
        elif isinstance(piece, Problem):
            caveats.append(piece)
        else:
            yield piece


def save(pieces: Iterable[bytes | Slice], output: Path) -> None:
    """An earlier file stays whole until the last piece is written."""
    if output == STANDARD_OUTPUT:
        for chunk in chain.from_iterable(map(_chunks, pieces)):
            if sys.stdout.isatty() and not is_text(chunk, whole=False):
                raise click.UsageError("This is binary data: name a file with -o, or redirect it.")
            sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
        return
    with replacing(output) as file:
        size = sum(_write(piece, file) for piece in pieces)
    err.print(f"Saved {safe(str(output))} ({byte_size(size)}).", markup=False, soft_wrap=True)


def _chunks(piece: bytes | Slice) -> Iterable[bytes]:
    return [piece] if isinstance(piece, bytes) else piece.chunks(0, piece.size)


def _write(piece: bytes | Slice, file: BinaryIO) -> int:
    """Linux can copy a range of one file into another at the speed of `cp`."""
    if sys.platform != "linux" or isinstance(piece, bytes):
        return sum(map(file.write, _chunks(piece)))
    source, position = piece.parent, piece.start
    if isinstance(source, FileSource):
        file.flush()
        with source.path.open("rb") as stored:
            while sent := os.sendfile(
                file.fileno(), stored.fileno(), position, piece.end - position
            ):
                position += sent
        source.fetch(piece.end - 1, 1)  # It raises if the file has changed meanwhile.
    file.writelines(source.chunks(position, piece.end))
    return piece.size
