"""What `encode`, `edit` and `infer` share: the file that they write."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from wirebook.cli.console import err, safe
from wirebook.disk.atomic import replacing
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.wire.values import is_text

STANDARD_OUTPUT = Path("-")
OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def is_same_file(output: Path, path: Path) -> bool:
    return output != STANDARD_OUTPUT and output.exists() and path.exists() and output.samefile(path)


def save(chunks: Iterable[bytes], output: Path) -> None:
    """An earlier file stays whole until the last chunk is written."""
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
