"""One record's features, read by the general decoder: lazily, by the wire format's every rule."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from wirebook_explorer.core.source import Place, Slice
from wirebook_explorer.core.varint import CONTINUATION_BYTES
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import unpack

EXAMPLE, SEQUENCE_EXAMPLE = "tensorflow.Example", "tensorflow.SequenceExample"
FEATURE, FEATURE_LIST = "tensorflow.Feature", "tensorflow.FeatureList"

BYTES, FLOAT, INT64 = KINDS = ("bytes", "float", "int64")
UNSET = "unset"
"""The kind of a feature that holds no list at all."""

NEEDS = (
    *fields_of(EXAMPLE, "features"),
    *fields_of(SEQUENCE_EXAMPLE, "context feature_lists"),
    *fields_of("tensorflow.Features", "feature"),
    *fields_of("tensorflow.FeatureLists", "feature_list"),
    *fields_of(FEATURE_LIST, "feature"),
    *fields_of(FEATURE, "kind bytes_list float_list int64_list"),
    *(f"tensorflow.{kind.capitalize()}List.value" for kind in KINDS),
)

_CHUNK_BYTES = 2**15
_FLOAT_BYTES = 4


class Key(NamedTuple):
    """What identifies a feature. A SequenceExample's context and lists may use the same name."""

    is_sequence: bool
    name: str


class Feature:
    """One list of values."""

    def __init__(self, node: Node, place: Place | None = None) -> None:
        member = node.which("kind")
        self.kind = member.removesuffix("_list") if member else UNSET
        self.place = place or node.place
        self.runs: list[Slice] = node[member].blobs("value") if member else []
        """For bytes, each value; for numbers, stretches of them."""

    @property
    def length(self) -> int:
        if self.kind == FLOAT:
            return sum(run.size // _FLOAT_BYTES for run in self.runs)
        if self.kind == INT64:
            chunks = (chunk for run in self.runs for chunk in run.chunks(0, run.size))
            return sum(len(chunk.translate(None, CONTINUATION_BYTES)) for chunk in chunks)
        return len(self.runs)

    def numbers(self, most: int | None = None) -> list[Any]:
        size = _CHUNK_BYTES if most is None else min(_CHUNK_BYTES, 12 * most)
        return list(islice(chain.from_iterable(self.number_chunks(size)), most))

    def number_chunks(self, size: int = _CHUNK_BYTES) -> Iterator[list[Any]]:
        """The numbers, decoded from about `size` bytes at a time. `size` is a multiple of four."""
        for run in self.runs:
            position = 0
            while data := run.read(position, size):
                if self.kind == INT64:
                    data = data.rstrip(CONTINUATION_BYTES) or data
                position += len(data)
                yield unpack(self.kind, data)


class FeatureList:
    """A feature for each step of a sequence."""

    def __init__(self, node: Node, place: Place | None = None) -> None:
        self.place = place or node.place
        self._node = node

    def __len__(self) -> int:
        return len(self._node.spans("feature"))

    def __getitem__(self, step: int) -> Feature:
        return Feature(self._node.element("feature", step))

    def __iter__(self) -> Iterator[Feature]:
        return map(Feature, self._node.each("feature"))


def features_of(record: Node) -> dict[Key, Feature | FeatureList]:
    """The features of an Example or a SequenceExample. Each one's place is its whole map entry."""
    is_sequence = record.type.full_name == SEQUENCE_EXAMPLE
    found: dict[Key, Feature | FeatureList] = {}
    for name, entry in record["context" if is_sequence else "features"].entries("feature").items():
        found[Key(False, name)] = Feature(entry["value"], entry.place)
    if is_sequence:
        for name, entry in record["feature_lists"].entries("feature_list").items():
            found[Key(True, name)] = FeatureList(entry["value"], entry.place)
    return found
