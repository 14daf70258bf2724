"""The fixed bytes that a format declares to come before its message."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wirebook_explorer.core.source import Excerpt, Source
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.schema.model import Message


@dataclass
class Signature(Wrapper):
    """It comes from `formats.toml` and not from the registry, so it is never asked for by name."""

    data: bytes

    name = "signature"
    reason = "It starts with the signature of its format."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        return Likelihood.LIKELY if head.startswith(self.data) else None

    def unwrap(self, source: Source) -> Unwrapped:
        rest = Excerpt(source, len(self.data), source.size, source.name, self.name)
        return Unwrapped(self, rest, likelihood=Likelihood.LIKELY)

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        yield self.data
        yield from chunks
