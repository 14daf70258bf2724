"""Files in the per-user cache that carry a checksum, so that a damaged one is never used.

The cache only saves time: an entry that cannot be read or written is treated as absent.
"""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path

from wirebook.disk.atomic import replacing


def read_entry(path: Path) -> bytes | None:
    """What `write_entry` put under this name, or None if that is missing or has changed."""
    try:
        checksum, _, content = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return content if checksum == _checksum(path, content) else None


def write_entry(path: Path, content: bytes) -> None:
    with suppress(OSError), replacing(path) as file:
        file.write(_checksum(path, content) + b"\n")
        file.write(content)


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the file's name too, so that one entry cannot pass for another."""
    return hashlib.sha256(path.name.encode() + b"\0" + content).hexdigest().encode()
