"""Examples as rows, whose names are their features."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from wirebook_explorer.identify.files import Located
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    FEATURE,
    FEATURE_LIST,
    UNSET,
    FeatureList,
    Key,
    features_of,
)
from wirebook_explorer.lenses.tensorflow.examples.spec import labels
from wirebook_explorer.rows.readers import Reader
from wirebook_explorer.rows.shapes import Kind, Shape
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.rows.blocks.base import Block
    from wirebook_explorer.rows.blocks.ranges import Ranges


class ExampleReader(Reader):
    """A feature that always has exactly one value is that value, and any other is a list."""

    def __init__(self) -> None:
        self._kinds: dict[Key, set[str]] = {}
        self._lists: set[Key] = set()
        self._keys: dict[str, Key] = {}
        self._labels: dict[Key, str] = {}
        self._shape: Shape | None = None

    def learn(self, key: Key, kinds: Iterable[str] = (), is_list: bool = False) -> None:
        kinds, known = set(kinds) - {UNSET}, self._kinds.get(key)
        if known is None or not kinds <= known or (is_list and key not in self._lists):
            self._kinds[key] = kinds | (known or set())
            self._lists.update([key] if is_list else [])
            self._shape = None

    def notice(self, row: Located) -> None:
        assert row.type
        for key, value in features_of(Node.over(row.source, row.type, row.start, row.end)).items():
            self.learn(key)
            for feature in value if isinstance(value, FeatureList) else [value]:
                self.learn(key, [feature.kind], feature.kind != UNSET and feature.length != 1)

    def absorb(self, other: Self) -> None:
        for key, kinds in list(other._kinds.items()) if other is not self else ():
            self.learn(key, kinds, key in other._lists)

    def is_list(self, key: Key) -> bool:
        """For a feature list, whether each step is."""
        return key in self._lists

    def label_of(self, key: Key) -> str:
        """Its name, unless a feature list shares that with a feature of the context."""
        if not key.is_sequence:
            return key.name
        self.shape(None)
        return self._labels[key]

    def key_of(self, label: str) -> Key:
        if (plain := Key(False, label)) in self._kinds:
            return plain
        self.shape(None)
        return self._keys.get(label, plain)

    def reading_of(self, key: str) -> object:
        feature = self.key_of(key)
        return feature.is_sequence, self.is_list(feature)

    def shape(self, type: Message | None) -> Shape:
        if self._shape is None:
            self._labels = labels(self._kinds)
            self._keys = {label: key for key, label in self._labels.items()}
            members = {label: self._member(label, key) for label, key in self._keys.items()}
            self._shape = Shape("", "message", seen=members)
        return self._shape

    def block(self, ranges: Ranges) -> Block:
        from wirebook_explorer.lenses.tensorflow.examples.blocks import ExampleBlock

        return ExampleBlock(ranges, self)

    def _member(self, label: str, key: Key) -> Shape:
        kinds = self._kinds[key]
        kind: Kind = (
            "text" if kinds == {BYTES} else "any" if BYTES in kinds or not kinds else "number"
        )
        text = (" or ".join(sorted(kinds)) or UNSET) + (" sequence" if key.is_sequence else "")
        is_list, reference = (
            key.is_sequence or self.is_list(key),
            FEATURE_LIST if key.is_sequence else FEATURE,
        )
        return Shape(label, kind, text, is_list, reference)
