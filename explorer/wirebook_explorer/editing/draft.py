"""A file with changes made to its fields, which can be written with its layers as they were."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource, Slice, Source
from wirebook_explorer.core.splices import Splice, SplicedSource
from wirebook_explorer.editing.fields import Steps, edit
from wirebook_explorer.editing.values import message_bytes
from wirebook_explorer.editing.wrapping import around, saved_as
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.framing.lines import Lines
from wirebook_explorer.identify.files import File, MessageFile, StreamFile
from wirebook_explorer.layers.base import Spelling
from wirebook_explorer.layers.text import read_text
from wirebook_explorer.wire import paths

_CHUNK_BYTES = 2**20


class Draft:
    """Nothing is copied until it is written, and then only a chunk at a time."""

    def __init__(self, file: File) -> None:
        if not isinstance(file, MessageFile | StreamFile):
            raise InputError(
                f"Only a message or a stream of them can be edited, and this is: {file.title}."
            )
        self._file = file
        self._edited: dict[int, Source | None] = {}
        """Messages as they now are, by the index of their record; 0 for a file's only message."""

    def change(self, path: str, text: str | None) -> None:
        """Set the field at a path to a value in text format, or with None clear it.

        In a stream the path starts with a record's index in the file as it was opened, and that
        alone is the whole record, as an empty path is a file's whole message. Raises InputError,
        and then changes nothing.
        """
        steps, index = paths.parse(path), 0
        if isinstance(self._file, StreamFile):
            index, steps = _record_index(self._file, steps, path), steps[1:]
            if not steps and text is None:
                self._edited[index] = None
                return
        message = self._edited.get(index, self._original(index))
        if message is None:
            raise InputError(f"Record {index} has been cleared.")
        if not steps and text is not None:
            self._edited[index] = BytesSource(message_bytes(text, self._file.message), message.name)
        elif splices := edit(message, self._file.message, steps, text):
            self._edited[index] = SplicedSource(message, splices)

    def chunks(self) -> Iterator[bytes]:
        """The whole file. Raises InputError, even at its end, if a layer proves damaged."""
        return self._wrapped(*self._content())

    def pieces(self) -> Iterable[bytes | Slice]:
        """As `chunks`, but a file without wrappers comes as ranges, for a system to copy itself."""
        inner, depth = self._content()
        if isinstance(inner, SplicedSource) and not depth:
            return inner.slices
        return self._wrapped(inner, depth)

    def source(self) -> Source:
        """The same bytes to read at any offset. They are held in memory if they are wrapped."""
        inner, depth = self._content()
        return BytesSource(b"".join(self._wrapped(inner, depth)), inner.name) if depth else inner

    def _wrapped(self, inner: Source, depth: int) -> Iterator[bytes]:
        """The content inside that many of the file's layers."""
        file = self._file
        chunks: Iterable[bytes] = inner.chunks(0, inner.size, _CHUNK_BYTES)
        for level in reversed(range(depth)):
            chunks = around(chunks, file.unwrapped[level].layer, file.message, self._outside(level))
        self._refuse_damaged_layers()
        yield from chunks
        self._refuse_damaged_layers()

    def _original(self, index: int) -> Source:
        file = self._file
        if not isinstance(file, StreamFile):
            return file.source
        _, source, _, start, end, _ = file.locate(index)
        return BytesSource(source.read(start, end - start))

    def _outside(self, level: int) -> Source:
        """The bytes that the layer at this depth was taken off."""
        return self._file.unwrapped[level - 1].source if level else self._file.stored

    def _content(self) -> tuple[Source, int]:
        """The edited messages in their framing, and how many layers are still to go around that."""
        file, depth = self._file, len(self._file.unwrapped)
        if not self._edited:
            return file.stored, 0
        if not isinstance(file, StreamFile):
            return self._edited[0] or file.source, depth
        records = {i: each.read(0, each.size) if each else None for i, each in self._edited.items()}
        layer, outside = file.unwrapped[-1].layer, self._outside(depth - 1)
        if isinstance(layer, Framing):
            splices = []
            for index, record in records.items():
                splice = layer.replacing(outside, index, file.stream.place(index), record or b"")
                splices.append(Splice(splice.start, splice.end) if record is None else splice)
            return SplicedSource(outside, splices), depth - 1
        assert isinstance(layer, Spelling), layer.name
        lines = next((each.layer for each in file.unwrapped if isinstance(each.layer, Lines)), None)
        text = self._respelt(read_text(outside).content, layer, lines, records)
        return BytesSource(saved_as(text, outside), file.name), depth - 1 - bool(lines)

    def _respelt(
        self, text: str, spelling: Spelling, lines: Lines | None, records: dict[int, bytes | None]
    ) -> str:
        """Text that spells several messages, with only the edited ones spelt again."""
        pieces = lines.split(text) if lines else spelling.records(text) or []
        rows = text.split("\n")
        for index in sorted(records, reverse=True):
            first, old = pieces[index]
            last, record = first + old.rstrip().count("\n"), records[index]
            # A heading that divides the records ends on the line where the next one's text begins.
            body = first + old.startswith("\n")
            if record is None:
                del rows[first : last + 1]
            else:
                new = spelling.write(record, self._file.message, old.strip())
                rows[body : last + 1] = [lines.line(new) if lines else new]
        return "\n".join(rows)

    def _refuse_damaged_layers(self) -> None:
        """A fresh layer around what survived would make a damaged file look whole."""
        problems = (problem for each in self._file.unwrapped for problem in each.problems)
        error = next((each for each in problems if each.severity == "error"), None)
        if error and self._edited:
            raise InputError(f"The file is damaged, so it is not written again. {error.message}")


def _record_index(file: StreamFile, steps: Steps, path: str) -> int:
    if not steps or type(index := steps[0][1]) is not int:
        raise InputError(f"This is a stream: start the path with a record, as in [0].{path}")
    if not 0 <= index < file.stream.count:
        finish(file.stream.index())
    if not -file.stream.count <= index < file.stream.count:
        raise InputError(f"There is no record {index} among its {file.stream.count:,}.")
    return index % file.stream.count
