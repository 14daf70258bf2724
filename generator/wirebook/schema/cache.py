"""Linked schemas kept on disk under a hash of everything that went into them.

The cache only ever saves time: an entry that cannot be read or written is passed over.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wirebook.disk.cache import read_entry, write_entry
from wirebook.disk.files import read_bytes
from wirebook.disk.locations import builtin_formats, cache_folder
from wirebook.schema.imports.gathering import well_known_folder
from wirebook.schema.sources import Sources
from wirebook_explorer import linker
from wirebook_explorer.schema import model as schema
from wirebook_explorer.schema import serialization

_ENTRIES_KEPT = 64
_DIGEST_LENGTH = 16


def key_of(sources: Sources) -> str:
    digest = hashlib.sha256()
    for part in _inputs(sources):
        digest.update(len(part).to_bytes(8) + part)
    return digest.hexdigest()


def read(key: str) -> schema.Schema | None:
    if (body := read_entry(_folder() / key)) is None:
        return None
    with suppress(OSError):
        (_folder() / key).touch()  # The entries used longest ago are the ones dropped.
    text, _, descriptors = body.partition(b"\n")
    model = serialization.loads(text, descriptors)
    model.digest = _digest(body)
    return model


def write(key: str | None, model: schema.Schema) -> str:
    """Return the digest of a schema that has none yet, and store the schema if it has a key."""
    body = serialization.dumps(model).encode() + b"\n" + model.descriptors
    if key is not None:
        write_entry(_folder() / key, body)
        with suppress(OSError):
            newest_first = sorted(_folder().iterdir(), key=lambda entry: -entry.stat().st_mtime)
            for entry in newest_first[_ENTRIES_KEPT:]:
                entry.unlink()
    return _digest(body)


def _folder() -> Path:
    return cache_folder() / "schemas"


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:_DIGEST_LENGTH]


def _inputs(sources: Sources) -> Iterator[bytes]:
    """The schemas, their settings, and the code and compiler that link them."""
    location = sources.location
    for name, file in sources.files.items():
        yield f"{name}\0{file.is_dependency}\0{file.text_to_compile()}".encode(errors="replace")
        yield b"missing" if file.is_missing else file.descriptor or b""
    if sources.descriptor_set is not None:
        yield sources.descriptor_set
    yield read_bytes(location.formats) if location.formats else b""
    yield builtin_formats().read_bytes()
    for module in (__file__, linker.__file__, schema.__file__):
        yield from (path.read_bytes() for path in sorted(Path(module).parent.rglob("*.py")))
    yield str(well_known_folder().stat().st_mtime_ns).encode()
