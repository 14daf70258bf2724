"""Reading every record: once for the spec, and again, if asked, for the records that deviate."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.identify.files import File
from wirebook_explorer.lenses.tensorflow.examples.features import Key
from wirebook_explorer.lenses.tensorflow.examples.observations import observe_file
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec
from wirebook_explorer.lenses.tensorflow.examples.tally import Observations, Shape, Survey, lacking
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.validate import Validator


def survey_file(file: File, validator: Validator, underway: list[Survey]) -> Job[Survey]:
    """Read and validate one shard. The survey joins `underway` at once, for partial results."""
    survey = Survey()
    underway.append(survey)
    for item in observe_file(file, validator):
        if isinstance(item, Progress):
            yield item
        else:
            survey.add(item)
    return survey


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
    present: dict[Key, list[Array]] = {key: [] for key in suspects}
    for observation in batch.found:
        if spec := suspects.get(observation.key):
            lengths = np.unique(observation.lengths).tolist()
            odd = [
                length for length in lengths if spec.problem_with(Shape(observation.kind, length))
            ]
            deviates[
                observation.records[np.isin(observation.lengths, odd) | spec.is_unexpected]
            ] = True
            present[observation.key].append(observation.records)
    for key, spec in suspects.items():
        if spec.is_expected:
            deviates[lacking(present[key], batch.record_count)] = True
    return np.flatnonzero(deviates)
