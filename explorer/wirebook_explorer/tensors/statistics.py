"""Statistics and histograms over a tensor's finite values, a chunk at a time.

A complex number is measured by its magnitude, and a string by its length in bytes.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.tensors.arrays import Array, decode, string_lengths
from wirebook_explorer.tensors.elements import Chunk
from wirebook_explorer.tensors.tensor import Tensor

BINS = 48
_LARGEST = float(np.finfo(np.float64).max)
_Binning: TypeAlias = tuple[list[tuple[float, float]], Callable[[Array], Array]]
"""Each bin's range, and the way from values to their bins."""


@dataclass(slots=True)
class Occurrences:
    count: int = 0
    first: int | None = None
    """An index in row-major order."""

    def add(self, found: Array, chunk: Chunk) -> None:
        if count := int(np.count_nonzero(found)):
            position = chunk.position(int(found.argmax()))
            self.count += count * chunk.repeat
            self.first = position if self.first is None else min(self.first, position)


@dataclass(slots=True)
class Statistics:
    """The range, mean and deviation mean nothing unless some values are `finite`."""

    finite: int = 0
    minimum: float = math.inf
    maximum: float = -math.inf
    """Like `minimum`, it is exact, and so is an `int` for an integer type."""
    mean: float = 0.0
    deviation: float = 0.0
    """Of the population, as in `numpy.std`."""
    zeros: int = 0
    nan: Occurrences = field(default_factory=Occurrences)
    infinite: Occurrences = field(default_factory=Occurrences)

    def add(self, values: Array, chunk: Chunk) -> None:
        measures = finite_measures(values)
        if len(measures) < len(values):
            is_nan = np.isnan(values)
            self.nan.add(is_nan, chunk)
            self.infinite.add(np.isinf(values) & ~is_nan, chunk)
        if len(measures):
            low, high = measures.min().item(), measures.max().item()
            self.minimum, self.maximum = min(self.minimum, low), max(self.maximum, high)
            self.zeros += int(np.count_nonzero(measures == 0)) * chunk.repeat
            self._merge(len(measures) * chunk.repeat, *_moments(measures, low, high))

    def _merge(self, count: int, mean: float, deviation: float) -> None:
        """Pool two groups without squaring anything, which could overflow."""
        total = self.finite + count
        old, new = self.finite / total, count / total
        between = (mean / 2 - self.mean / 2) * (2 * math.sqrt(old * new))
        within = self.deviation * math.sqrt(old), deviation * math.sqrt(new)
        self.deviation = math.hypot(*within, between)
        self.mean = mean if mean == self.mean else self.mean * old + mean * new
        self.finite = total


def _moments(measures: Array, low: float, high: float) -> tuple[float, float]:
    """The mean and the deviation. Extreme values are scaled first, so that they can be squared."""
    if low == high:
        return float(low), 0.0
    values, exponent = measures.astype(np.float64), 0
    largest = max(-low, high)
    if not 1e-100 < largest < 1e100:
        exponent = math.frexp(largest)[1] - 1
        values = np.ldexp(values, -exponent)
    mean = float(values.mean())
    values -= mean
    values *= values
    return mean * 2.0**exponent, math.sqrt(values.mean()) * 2.0**exponent


def magnitudes(values: Array) -> Array:
    """Real numbers as they are. A finite complex number's magnitude stays finite."""
    if values.dtype.kind != "c":
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        sizes = np.abs(values.astype(np.complex128))
    sizes[np.isnan(values)] = np.nan
    return np.where(np.isfinite(values), np.minimum(sizes, _LARGEST), sizes)


def finite_measures(values: Array) -> Array:
    if values.dtype.kind == "b":
        return values.view(np.uint8)
    if values.dtype.kind in "fc":
        is_finite = np.isfinite(values)
        if not is_finite.all():
            values = values[is_finite]
    return values.astype(np.float32) if values.dtype == np.float16 else magnitudes(values)


def _read(tensor: Tensor, label: str) -> Iterator[tuple[Array, Chunk, Progress]]:
    done = 0
    for chunk in tensor.elements.chunks(tensor.available) if tensor.elements else ():
        elements, start, stop, _, repeat = chunk
        if tensor.type.is_numeric:
            values = decode(tensor.type, elements.read(start, stop))
        else:
            values = string_lengths(elements, start, stop)
        done += (stop - start) * repeat
        yield values, chunk, Progress(label, done, tensor.available)


def measure(tensor: Tensor) -> Job[Statistics]:
    """The statistics of as many of a tensor's elements as can be read."""
    yield from tensor.prepare()
    statistics = Statistics()
    for values, chunk, progress in _read(tensor, "Measuring values"):
        statistics.add(values, chunk)
        yield progress
    return statistics


class Bin(NamedTuple):
    """For integers both ends are included; for floats, `high` only in the last bin."""

    low: float
    high: float
    size: int


def histogram(tensor: Tensor, statistics: Statistics) -> Job[list[Bin]]:
    """Bins of equal width over the finite values. Integers get bins of whole numbers."""
    low, high = statistics.minimum, statistics.maximum
    if low >= high:
        return [Bin(low, high, statistics.finite)] if statistics.finite else []
    is_whole = isinstance(low, int) and isinstance(high, int)
    ranges, bin_of = _whole_bins(int(low), int(high)) if is_whole else _float_bins(low, high)
    sizes = [0] * len(ranges)
    for values, chunk, progress in _read(tensor, "Counting values"):
        found = np.bincount(bin_of(finite_measures(values)), minlength=len(ranges)).tolist()
        sizes = [size + more * chunk.repeat for size, more in zip(sizes, found, strict=True)]
        yield progress
    return [Bin(*ends, size) for ends, size in zip(ranges, sizes, strict=True)]


def _whole_bins(low: int, high: int) -> _Binning:
    step = (high - low) // BINS + 1

    def bin_of(values: Array) -> Array:
        # Unsigned arithmetic wraps round to the true distance, even from the lowest int64.
        distances = values.astype(np.uint64) - np.uint64(low % 2**64)
        return (distances // np.uint64(step)).astype(np.intp)

    return [(start, min(start + step - 1, high)) for start in range(low, high + 1, step)], bin_of


def _float_bins(low: float, high: float) -> _Binning:
    """Values are first scaled to about 1, so that no range is too wide or too narrow to divide."""
    unit = math.ldexp(0.5, math.frexp(max(-low, high))[1])
    start, width = low / unit, high / unit - low / unit

    def bin_of(values: Array) -> Array:
        positions = np.divide(values, unit, dtype=np.float64)
        positions -= start
        positions *= BINS / width
        return positions.astype(np.intp).clip(max=BINS - 1)

    edges = [low, *((start + width * n / BINS) * unit for n in range(1, BINS)), high]
    return list(pairwise(edges)), bin_of
