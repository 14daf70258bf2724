"""The features of thousands of records at once, as arrays."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.lenses.tensorflow.examples.features import KINDS, SEQUENCE_EXAMPLE
from wirebook_explorer.wire.columns import Column, Columns
from wirebook_explorer.wire.columns.numbers import Array


class Lists(NamedTuple):
    """Every list of one kind."""

    kind: str
    feature: Array
    """Each list's index among the features of its section."""
    lengths: Array
    values: Column


class Section(NamedTuple):
    """One of a record's maps, in every record: an entry for each name, with features within."""

    is_sequence: bool
    names: list[bytes]
    name: Array
    """Each entry's index in `names`."""
    record: Array
    """Each entry's record, counted within the batch. It never falls."""
    entry: Array
    """Each feature's entry. It never falls, and outside a sequence each entry has at most one."""
    lists: list[Lists]

    def entries_of(self, lists: Lists) -> Array:
        """The entry that each list is in."""
        is_one_to_one = not self.is_sequence and len(self.entry) == len(self.name)
        return lists.feature if is_one_to_one else self.entry[lists.feature]


def sections_of(records: Columns) -> Iterator[Section]:
    """The maps of features that a batch of Examples or SequenceExamples holds."""
    is_sequence = records.type.full_name == SEQUENCE_EXAMPLE
    entries = records["context" if is_sequence else "features"].messages["feature"].messages
    if entries.count:
        features = entries["value"]
        yield _section(False, entries, features.owner, features.messages)
    if (
        is_sequence
        and (entries := records["feature_lists"].messages["feature_list"].messages).count
    ):
        sequences = entries["value"]
        steps = sequences.messages["feature"]
        yield _section(True, entries, sequences.owner[steps.owner], steps.messages)


def _section(is_sequence: bool, entries: Columns, entry: Array, features: Columns) -> Section:
    names, name = entries.strings("key")
    lists = [
        Lists(kind, column.owner, column.messages.counts("value"), column.messages["value"])
        for kind in KINDS
        if len(column := features[f"{kind}_list"])
    ]
    return Section(is_sequence, names, name, entries.record, entry, lists)
