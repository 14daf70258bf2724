"""The data set as JSON Lines or CSV, a block of records at a time."""

from __future__ import annotations

import json
import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.limits import MAX_FEATURES
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.spreadsheet import CsvWriter
from wirebook_explorer.lenses.tensorflow.examples.features import Key
from wirebook_explorer.lenses.tensorflow.examples.preview import as_text
from wirebook_explorer.lenses.tensorflow.examples.shards import Shards, record_count
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec
from wirebook_explorer.lenses.tensorflow.examples.spec import labels as labels_of
from wirebook_explorer.lenses.tensorflow.examples.values import Record, Values, read_block

_BASE64 = "base64"


def write_records(
    shards: Shards, specs: Sequence[FeatureSpec], suffix: str, matches: Sequence[int] | None
) -> Iterator[Piece]:
    """A feature that always has exactly one value is written bare, and any other as a list.

    The shards must be indexed. `matches` numbers the records that a search found, if there is one.
    """
    wanted = range(shards.count) if matches is None else set(matches)
    if len(wanted) < shards.count:
        note = f"Saved the {len(wanted):,} of {shards.count:,} records that match the search."
        yield Problem("warning", "filtered", note)
    keys = {spec.key for spec in specs}
    if len(keys) >= MAX_FEATURES:  # The spec stops there, so the records may have more.
        keys = yield from _every_key(shards)
    labels, writer = labels_of(keys), CsvWriter()
    bare = {spec.key for spec in specs if spec.lengths == (1, 1)}
    is_csv = suffix == ".csv"
    if is_csv and labels:
        yield writer.lines([labels.values()])
    done = 0
    for block in _blocks(shards):
        records = [record for number, record in enumerate(block, done) if number in wanted]
        if is_csv:
            yield writer.lines(
                [_cell(key, each, key in bare) for key in labels] for each in records
            )
        else:
            yield "".join(_line(record, labels, bare) for record in records).encode()
        done += len(block)
        yield Progress("Writing records", done, shards.count)
    yield from writer.warnings()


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
        labels.get(key, key.name): _member(key, record[key], key in bare) for key in sorted(record)
    }
    return json_text(members) + "\n"


def _cell(key: Key, record: Record, is_bare: bool) -> object:
    """Bytes that are not text, and text that could pass for them, become `base64:` and that."""
    held = record.get(key)
    if held is None:
        return ""
    if key.is_sequence or not is_bare:
        return json_text(_member(key, held, is_bare))
    if not isinstance(value := held[0], bytes):
        return value
    text = as_text(value)
    if text is None or text.startswith(f"{_BASE64}:"):
        return f"{_BASE64}:{b64encode(value).decode()}"
    return text


def _member(key: Key, held: Any, is_bare: bool) -> object:
    return [_values(step, is_bare) for step in held] if key.is_sequence else _values(held, is_bare)


def _values(values: Values, is_bare: bool) -> object:
    if not values:
        return values
    if isinstance(values[0], bytes):
        values = list(map(_bytes, values))
    elif not math.isfinite(sum(values)):
        # JSON has no such numbers. Python's own spellings are ProtoJSON's, once quoted.
        values = [value if math.isfinite(value) else json.dumps(value) for value in values]
    return values[0] if is_bare else values


def _bytes(value: bytes) -> object:
    text = as_text(value)
    return {_BASE64: b64encode(value).decode()} if text is None else text
