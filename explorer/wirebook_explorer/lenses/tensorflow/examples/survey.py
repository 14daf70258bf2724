"""Reading every record: once for the spec, and again, if asked, for the records that deviate."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.lenses.tensorflow.examples.census import Census
from wirebook_explorer.lenses.tensorflow.examples.features import Key
from wirebook_explorer.lenses.tensorflow.examples.observations import (
    Observation,
    Observations,
    observe_file,
    observe_rows,
)
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec
from wirebook_explorer.lenses.tensorflow.examples.tally import Shape, Survey
from wirebook_explorer.rows.batches import read_rows_together
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.validate import Validator


def survey_file(file: File, validator: Validator | None, underway: list[Census]) -> Job[Survey]:
    """Read and validate a shard or part of one. The first joins `underway`, for early results."""
    census = Census()
    if not underway:
        underway.append(census)
    for item in observe_file(file, validator):
        if isinstance(item, Progress):
            yield item
        else:
            census.add(item)
    return census.survey()


def survey_together(files: Sequence[StreamFile], underway: list[Census]) -> Job[Survey]:
    """Read and validate small shards as if they were one."""
    underway.append(census := Census())
    for item in read_rows_together(files):
        if isinstance(item, Progress):
            yield item
            continue
        with suppress(ReadError):  # Its source keeps the reason.
            census.add((yield from observe_rows(*item)))
    return census.survey()


def deviating_records(files: Sequence[File], specs: Sequence[FeatureSpec]) -> Job[Sequence[int]]:
    """Their numbers, through all the files."""
    suspects = {spec.key: spec for spec in specs if spec.deviations()}
    found, first = array("q"), 0
    for file in files if suspects else ():
        for item in observe_file(file, None):
            if isinstance(item, Progress):
                yield item._replace(label="Finding the records that deviate")
            else:
                found.frombytes((_deviating(item, suspects).astype(np.int64) + first).tobytes())
                first += item.record_count
        file.source.release()
    return found


def _deviating(batch: Observations, suspects: dict[Key, FeatureSpec]) -> Array:
    deviates = np.zeros(batch.record_count, np.bool_)
    lacking = np.full(batch.record_count, sum(spec.is_expected for spec in suspects.values()))
    for sighting in batch.found:
        specs = [suspects.get(Key(sighting.is_sequence, name.decode())) for name in sighting.names]
        is_expected = np.array([bool(spec and spec.is_expected) for spec in specs])
        for observation in sighting.observations:
            deviates[observation.records[_is_odd(observation, specs)]] = True
            if sighting.shows_presence(observation):
                np.subtract.at(lacking, observation.records[is_expected[observation.name]], 1)
    return np.flatnonzero(deviates | (lacking > 0))


def _is_odd(observation: Observation, specs: Sequence[FeatureSpec | None]) -> Array:
    """For each list, whether it deviates from the spec of its name."""

    def is_odd(spec: FeatureSpec | None, length: int) -> bool:
        shape = Shape(observation.kind, length)
        return bool(spec and (spec.is_unexpected or spec.problem_with(shape)))

    width = int(observation.lengths.max()) + 1
    slots = observation.name.astype(np.int64) * width + observation.lengths
    used, which = np.unique(slots, return_inverse=True)
    verdicts = [is_odd(specs[slot // width], slot % width) for slot in used.tolist()]
    return np.array(verdicts)[which]
