"""A document's files as values: its message, its records or entries, and the files beside them."""

from __future__ import annotations

import posixpath
from array import array
from bisect import bisect_right
from collections.abc import Collection, Sequence

from wirebook_explorer.comparing.values import Bytes, Fields, Value, hash_of_bytes, key_step
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Slice, Source
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import File, Located, TableFile

_HASH_BYTES = 32


class Records:
    """The messages of some files, end to end. Only their ranges and hashes are kept."""

    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        self._ends: list[int] = []
        self._ranges, self._is_message, self._hashes = array("q"), bytearray(), bytearray()

    def read(self) -> Job[None]:
        for file in self._files:
            for message in file.messages():
                if isinstance(message, Progress):
                    yield message
                    continue
                self._ranges.extend((message.start, message.end))
                self._is_message.append(message.is_protobuf)
                self._hashes += hash_of_bytes(_value(message))
            self._ends.append(len(self))
            file.source.release()

    def __len__(self) -> int:
        return len(self._is_message)

    def __getitem__(self, index: int) -> Value:
        file = self._files[bisect_right(self._ends, index)]
        start, end = self._ranges[2 * index : 2 * index + 2]
        is_message = bool(self._is_message[index])
        value = _value(Located("", file.source, file.message, start, end, is_message))
        hash = bytes(self._hashes[_HASH_BYTES * index : _HASH_BYTES * (index + 1)])
        return value._replace(known_hash=hash) if isinstance(value, Fields) else value


def entries_of(file: TableFile) -> dict[str, Value]:
    return {
        key_step(key.decode("utf-8", "surrogateescape")): Fields.over(
            source, file.message_under(key), start, end
        )
        for key, source, start, end in file.table.entries()
    }


def other_files(document: Document, read: Collection[str], whole_folder: bool) -> dict[str, Value]:
    """Those that are neither its messages nor `read`, by their paths from its first file."""
    items = document.items if whole_folder and document.items else [document.item]
    names = {name for item in items for name in item.files}
    names -= {*read, *(file.name for file in document.files)}
    home = "/" + posixpath.dirname(document.file.name)
    return {
        key_step(posixpath.relpath(f"/{name}", home)): _whole(document.folder.source(name))
        for name in sorted(names)
    }


def _whole(source: Source) -> Bytes:
    return Bytes(Slice(source, 0, source.size), "bytes", source.place(0, source.size))


def _value(message: Located) -> Value:
    _, source, type, start, end, is_protobuf = message
    if is_protobuf:
        return Fields.over(source, type, start, end)
    return Bytes(Slice(source, start, end), "bytes", source.place(start, end))
