"""A short cut to identifying shards and runs, which are named alike and hold the same."""

from __future__ import annotations

from contextlib import suppress

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import PROBE_RECORDS
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.identify.candidates import HEAD_BYTES
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.identify.request import Request
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.layers.compression import Compression
from wirebook_explorer.wire.quick_check import QuickCheck

_DIGITS_TO_SPACES = bytes.maketrans(b"0123456789", b" " * 10)


def likeness(name: str) -> bytes:
    """Equal for paths that differ only in their folders and numbers."""
    ended = name.rpartition("/")[2].encode(errors="replace") + b"/"
    return b"#".join(ended.translate(_DIGITS_TO_SPACES).split())  # Quicker than a pattern.


class Lookalikes:
    """Takes a file for what the last one with such a name was, if its first records bear that out.

    Anything in the least unusual is identified in full.
    """

    def __init__(self, identifier: Identifier, request: Request, *, presumes: bool = False) -> None:
        """If it `presumes`, it goes by the name alone, and reads nothing until `confirm`."""
        self._identifier, self._request, self._presumes = identifier, request, presumes
        self._models: dict[bytes, _Model] = {}
        self._presumed: list[StreamFile] = []

    def identify(self, source: Source) -> File:
        shape = likeness(source.name)
        if model := self._models.get(shape):
            file = model.lookalike(source)
            if self._presumes:
                self._presumed.append(file)
                return file
            if _is_borne_out(file):
                return file
        identified = self._identifier.identify(source, self._request)
        if isinstance(identified, StreamFile) and _can_be_a_model(identified):
            self._models[shape] = _Model(identified)
        return identified

    def confirm(self) -> Job[bool]:
        """Whether every file is what it was presumed to be."""
        for done, file in enumerate(self._presumed):
            yield Progress("Looking at files", done, len(self._presumed))
            is_right = _is_borne_out(file) or _are_alike(
                file, self._identifier.identify(file.stored, self._request)
            )
            file.source.release()
            if not is_right:
                return False
        return True


def _can_be_a_model(file: StreamFile) -> bool:
    """Only checksums make it certain that another file has the same framing."""
    format = file.format
    return (
        file.stream.has_checksums
        and all(isinstance(each.layer, Compression) for each in file.unwrapped[:-1])
        and bool(format and file.message and not format.signs and not format.signature)
        and not (file.alternatives or file.problems)
    )


class _Model:
    """What an identified file has in common with its lookalikes."""

    def __init__(self, file: StreamFile) -> None:
        *wrappers, framing = (each.layer for each in file.unwrapped)
        assert isinstance(framing, Framing)
        assert file.format
        self._wrappers = [layer for layer in wrappers if isinstance(layer, Wrapper)]
        self._framing, self._format, self._wider = framing, file.format, file.wider
        self._content = Content(file.message, grows=file.format.grows)
        self._reason = f"It is named like {file.name}, and its first records are of the same kind."

    def lookalike(self, stored: Source) -> StreamFile:
        """Nothing is read."""
        source, layers = stored, []
        for wrapper in self._wrappers:
            layers.append(wrapper.unwrap(source))
            source = layers[-1].source
        return StreamFile(
            stored=stored,
            source=source,
            unwrapped=(*layers, Unwrapped(self._framing, source)),
            format=self._format,
            message=self._content.type,
            reasons=[self._reason],
            stream=self._framing.open(source, self._content),
            holds_protobuf=True,
            wider=self._wider,
            is_lookalike=True,
        )


def _is_borne_out(file: StreamFile) -> bool:
    """Whether its layers are certain, and its first records flawless as its message."""
    assert file.format
    assert file.message
    with suppress(ReadError):
        sources = (file.stored, *(each.source for each in file.unwrapped))
        for each, source in zip(file.unwrapped, sources, strict=False):
            assert isinstance(each.layer, Wrapper | Framing)
            if each.layer.recognise(source, source.read(0, HEAD_BYTES)) != Likelihood.CERTAIN:
                return False
        filled = [(start, end) for start, end in file.stream.head(PROBE_RECORDS) if start < end]
        check, types = QuickCheck(file.source, file.format.rules), file.message.schema.messages
        # A format lists its likeliest message first, and that one is taken if it fits.
        for type in map(types.__getitem__, file.format.messages):
            if filled and all(check.count(type, start, end, 0) for start, end in filled):
                return type is file.message and not file.problems
    return False


def _are_alike(presumed: StreamFile, identified: File) -> bool:
    is_same = presumed.reading == identified.reading and presumed.message is identified.message
    return is_same and not (identified.found or identified.rivals)
