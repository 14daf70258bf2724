"""Reading the text files that people write, however their editor saved them."""

from __future__ import annotations

from pathlib import Path

from wirebook.errors import BuildError, Diagnostic
from wirebook_explorer.containers.text import marked_encoding


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        reason = f"cannot be read: {(error.strerror or str(error)).lower()}"
        raise BuildError([Diagnostic(reason, shown(path))]) from None


def read_text(path: Path) -> str:
    """The text of a UTF-8 or UTF-16 file, with no byte-order mark and with `\\n` line ends."""
    data = read_bytes(path)
    encoding = _encoding(data)
    try:
        return _with_newlines(data.decode(encoding)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        lines = _with_newlines(data[: error.start].decode(encoding)).lstrip("\ufeff").split("\n")
        reason = (
            f"byte 0x{data[error.start]:02X} is not valid {encoding.upper()}; "
            "save the file as UTF-8"
        )
        raise BuildError(
            [Diagnostic(reason, shown(path), len(lines), len(lines[-1]) + 1)]
        ) from None


def shown(path: Path) -> str:
    """A path as messages print it: relative to the current folder when it lies there."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _encoding(data: bytes) -> str:
    # Unmarked UTF-16 gives itself away: text that starts in ASCII has a zero in every pair.
    if len(head := data[:2]) == 2 and head.count(0) == 1:
        return "utf-16-le" if head[0] else "utf-16-be"
    return marked_encoding(data) or "utf-8"


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
