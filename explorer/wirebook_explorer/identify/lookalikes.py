"""A short cut to identifying shards and runs, which are named alike and hold the same."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import PROBE_RECORDS
from wirebook_explorer.core.problems import Problems, ReadError
from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.identify.candidates import HEAD_BYTES
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.identify.request import Request
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.layers.compression import Compression
from wirebook_explorer.wire.quick_check import QuickCheck

_NUMBER = re.compile(r"\d+")


def likeness(name: str) -> str:
    """Equal for paths that differ only in their folders and numbers."""
    return _NUMBER.sub("#", name.rpartition("/")[2])


class Lookalikes:
    """Takes a file for what the last one with such a name was, if its first records bear that out.

    Anything in the least unusual is identified in full.
    """

    def __init__(self, identifier: Identifier, request: Request, *, presumes: bool = False) -> None:
        """If it `presumes`, it goes by the name alone, and reads nothing until `confirm`."""
        self._identifier, self._request, self._presumes = identifier, request, presumes
        self._models: dict[str, StreamFile] = {}
        self._presumed: list[StreamFile] = []

    def identify(self, source: Source) -> File:
        shape = likeness(source.name)
        if (model := self._models.get(shape)) and source.size:
            file = _like(model, source)
            if self._presumes:
                self._presumed.append(file)
                return file
            if _is_borne_out(file):
                return file
        identified = self._identifier.identify(source, self._request)
        if isinstance(identified, StreamFile) and _can_be_a_model(identified):
            self._models[shape] = identified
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


def _like(model: StreamFile, stored: Source) -> StreamFile:
    """The file with the model's layers and message. Nothing is read."""
    source, layers = stored, []
    *wrappers, framing = (each.layer for each in model.unwrapped)
    for wrapper in wrappers:
        assert isinstance(wrapper, Wrapper)
        layers.append(wrapper.unwrap(source))
        source = layers[-1].source
    assert isinstance(framing, Framing)
    assert model.format
    return replace(
        model,
        stored=stored,
        source=source,
        unwrapped=(*layers, Unwrapped(framing, source)),
        stream=framing.open(source, Content(model.message, grows=model.format.grows)),
        reasons=[f"It is laid out as {model.name} is, and its first records are of the same kind."],
        is_lookalike=True,
        _checked=Problems(),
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
