"""The data set as JSON Lines or CSV, a block of records at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.limits import MAX_FEATURES
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.spreadsheet import CsvWriter
from wirebook_explorer.lenses.tensorflow.examples.csv_lines import CsvLines
from wirebook_explorer.lenses.tensorflow.examples.features import Key
from wirebook_explorer.lenses.tensorflow.examples.members import member_of
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec
from wirebook_explorer.lenses.tensorflow.examples.spec import labels as labels_of
from wirebook_explorer.lenses.tensorflow.examples.values import Record, read_block
from wirebook_explorer.rows.numbering import Shards, record_count


def write_records(
    shards: Shards, specs: Sequence[FeatureSpec], suffix: str, matches: Sequence[int] | None
) -> Iterator[Piece]:
    """A feature that always has exactly one value is written bare, and any other as a list.

    The shards must be indexed. `matches` numbers the records that a search found, if there is one.
    """
    wanted = range(shards.count) if matches is None else set(matches)
    keys = {spec.key for spec in specs}
    if len(keys) >= MAX_FEATURES:  # The spec stops there, so the records may have more.
        keys = yield from _every_key(shards)
    labels = labels_of(keys)
    bare = {spec.key for spec in specs if spec.lengths == (1, 1)}
    if suffix == ".csv":
        writer = CsvWriter()
        if labels:
            yield writer.lines([labels.values()])
        yield from CsvLines(labels, bare, writer).of_files(shards.files, shards.count, matches)
        yield from writer.warnings()
        return
    done = 0
    for block in _blocks(shards):
        records = [record for number, record in enumerate(block, done) if number in wanted]
        yield "".join(_line(record, labels, bare) for record in records).encode()
        done += len(block)
        yield Progress("Writing records", done, shards.count)


def _every_key(shards: Shards) -> Job[set[Key]]:
    keys: set[Key] = set()
    done = 0
    for block in _blocks(shards):
        keys.update(*block)
        done += len(block)
        yield Progress("Listing features", done, shards.count)
    return keys


def _blocks(shards: Shards) -> Iterator[list[Record]]:
    for file in shards.files:
        first = 0
        while first < record_count(file):
            yield (block := read_block(file, first))
            first += len(block)
        file.source.release()


def _line(record: Record, labels: dict[Key, str], bare: set[Key]) -> str:
    members = {
        labels.get(key, key.name): member_of(key, record[key], key in bare)
        for key in sorted(record)
    }
    return json_text(members) + "\n"
