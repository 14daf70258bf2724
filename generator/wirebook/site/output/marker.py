"""The file in an output folder that lists what Wirebook wrote there.

Each line holds a file's checksum and its path. A path may be listed with several checksums, as it
is while a build replaces that file.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

MARKER = ".wirebook"
_HEADING = "# Wirebook wrote these files. The next build replaces them, and keeps all others."


class Entry(NamedTuple):
    name: str
    """The path from the output folder, with `/` between its parts."""
    checksum: str


def checksum(data: bytes) -> str:
    """Blind to the kind of line end, which Git may change when it checks a built site out."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def format_marker(entries: Iterable[Entry]) -> bytes:
    lines = (f"{one.checksum} {quote(os.fsencode(one.name))}" for one in sorted(entries))
    return "\n".join([_HEADING, *lines, ""]).encode()


def parse_marker(text: str) -> set[Entry]:
    pairs = (line.partition(" ") for line in text.splitlines() if not line.startswith("#"))
    return {Entry(os.fsdecode(unquote_to_bytes(name)), digest) for digest, _, name in pairs}


def read_plain_file(output: Path, name: str) -> bytes | None:
    """The bytes of a file in `output`, or None if it is missing or the way to it has a link.

    Wirebook writes no links, so such a file is never its own. `output` must be a real path.
    """
    path = output / name
    is_plain = path.is_relative_to(output) and Path(os.path.realpath(path)) == path
    return path.read_bytes() if is_plain and path.is_file() else None
