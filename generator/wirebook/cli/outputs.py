"""The file that a command writes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import click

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
    chunks = chain.from_iterable(map(_chunks, pieces))
    if output == STANDARD_OUTPUT:
        for chunk in chunks:
            if sys.stdout.isatty() and not is_text(chunk, whole=False):
                raise click.UsageError("This is binary data: name a file with -o, or redirect it.")
            sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
        return
    with replacing(output) as file:
        size = sum(map(file.write, chunks))
    err.print(f"Saved {safe(str(output))} ({byte_size(size)}).", markup=False, soft_wrap=True)


def _chunks(piece: bytes | Slice) -> Iterable[bytes]:
    return [piece] if isinstance(piece, bytes) else piece.chunks(0, piece.size)
