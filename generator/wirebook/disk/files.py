"""Finding and reading a user's files. Every look at the disk is noted in `inputs`.

A link that leads nowhere raises BuildError: whatever it stood for would otherwise go missing in
silence.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from wirebook.disk.inputs import ask, version_of
from wirebook.disk.walk import Listing, why_unreadable
from wirebook.errors import BuildError, Diagnostic
from wirebook_explorer.core.text import decode_text


def read_bytes(path: Path) -> bytes:
    ask(version_of, path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise BuildError([Diagnostic(why_unreadable(path, error), shown(path))]) from None


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a UTF-8, 16 or 32 file, with no byte-order mark and with `\\n` line ends."""
    try:
        return _tidied(decode_text(read_bytes(path), errors))
    except UnicodeDecodeError as error:
        data, start = error.object, error.start
        lines = _tidied(data[:start].decode(error.encoding)).split("\n")
        reason = (
            f"byte 0x{data[start]:02X} is not valid {error.encoding.upper()}; "
            "save the file as UTF-8"
        )
        raise BuildError(
            [Diagnostic(reason, shown(path), len(lines), len(lines[-1]) + 1)]
        ) from None


def is_file(path: Path) -> bool:
    return _kind(path) == "file"


def is_folder(path: Path) -> bool:
    return _kind(path) == "folder"


def exists(path: Path) -> bool:
    return _kind(path) is not None


def list_files(folder: Path, lister: Callable[[Path], Listing]) -> list[Path]:
    """The absolute paths that `lister` finds in `folder`. Raises BuildError for any it cannot read.

    `lister` is `walk`, or a function that narrows its listing to the files that matter.
    """
    listing = ask(lister, folder.absolute())
    if listing.unreadable:
        raise BuildError(Diagnostic(why, shown(path)) for path, why in listing.unreadable.items())
    return list(listing.files)


def absolute(path: Path) -> Path:
    """Without `..`, but keeping symbolic links: their names are part of import paths."""
    return Path(os.path.normpath(path.absolute()))


def up_to_repository(folder: Path) -> Iterator[Path]:
    """A folder and each one above it, ending with the root of its Git repository if it has one."""
    for place in (folder, *folder.parents):
        yield place
        if os.path.lexists(place / ".git"):
            return


def shown(path: Path) -> str:
    """A path as messages print it: relative to the current folder when it lies there."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _kind(path: Path) -> str | None:
    kind = ask(_kind_on_disk, path)
    if kind == "broken link":
        reason = why_unreadable(path, FileNotFoundError("no such file or directory"))
        raise BuildError([Diagnostic(reason, shown(path))])
    return kind


def _kind_on_disk(path: Path) -> str | None:
    # Unlike `Path`'s methods, these functions do not raise where permission is lacking.
    if not os.path.lexists(path):
        return None
    if os.path.isdir(path):  # noqa: PTH112
        return "folder"
    if os.path.isfile(path):  # noqa: PTH113
        return "file"
    return "pipe or device" if os.path.exists(path) else "broken link"  # noqa: PTH110


def _tidied(text: str) -> str:
    """With `\\n` line ends, and without the second byte-order mark that some tools add."""
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
