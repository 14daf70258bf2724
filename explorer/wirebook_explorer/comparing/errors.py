"""How far one tensor's values are from another's, measured a chunk at a time."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wirebook_explorer.comparing.quantised import Quantisation
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.tensors.arrays import check_expansion, decode
from wirebook_explorer.tensors.elements import Elements
from wirebook_explorer.tensors.tensor import Tensor

Array = NDArray[Any]


class Reader:
    """A tensor's values, dequantised if there is a quantisation. Raises InputError."""

    def __init__(
        self, tensor: Tensor, elements: Elements, quantisation: Quantisation | None
    ) -> None:
        self.tensor, self.elements, self.quantisation = tensor, elements, quantisation
        self.varying = tensor.count if quantisation else min(elements.varying, tensor.count)
        check_expansion(tensor.subject, self.varying * elements.width, tensor.stored_bytes)
        if quantisation:
            zero_point = quantisation.zero_point
            self._scales = quantisation.scale.array().ravel()
            self._zeros = zero_point.array().ravel() if zero_point else np.zeros(len(self._scales))

    def numbers(self, words: bytes, start: int) -> Array:
        """The elements from `start` on, given their words."""
        numbers = decode(self.tensor.type, words)
        if not self.quantisation:
            return numbers
        which = self._scale_indexes(self.quantisation, start, len(numbers))
        scaled: Array = (numbers.astype(np.float64) - self._zeros[which]) * self._scales[which]
        return scaled.astype(np.result_type(self._scales, np.float16))

    def _scale_indexes(self, quantisation: Quantisation, start: int, count: int) -> Any:
        if len(self._scales) == 1:
            return 0
        at = list(np.unravel_index(np.arange(start, start + count), self.tensor.shape))
        if quantisation.block_size <= 0:
            return at[quantisation.axis]
        at[quantisation.axis] = at[quantisation.axis] // quantisation.block_size
        return np.ravel_multi_index(at, quantisation.scale.shape)


class Errors:
    def __init__(self) -> None:
        self.differing = 0
        self.largest: float | None = None
        """None for strings. Infinite where just one side is NaN or infinite."""
        self.worst_index = 0
        self.snr_db: float | None = None
        """The power of the old values over that of the errors. None if there are no errors."""
        self.noise = 0.0

    def add(self, old: Array, new: Array, start: int, repeat: int, tolerance: Tolerance) -> None:
        is_whole = old.dtype.kind in "iub" and new.dtype.kind in "iub"
        is_unequal = (old != new) & ~(np.isnan(old) & np.isnan(new))
        if old.dtype.kind == new.dtype.kind == "f" and not tolerance:
            is_unequal |= (old == 0) & (np.signbit(old) != np.signbit(new))
        unequal = np.flatnonzero(is_unequal)
        self.largest = self.largest or 0.0
        if not len(unequal):
            return
        old, new = old[unequal], new[unequal]
        if is_whole and max(old.itemsize, new.itemsize) == 8:  # A double cannot hold these.
            errors = np.abs(old.astype(object) - new.astype(object)).astype(np.float64)
        else:
            errors = np.abs(_widened(old) - _widened(new))
        errors[np.isnan(errors)] = np.inf
        is_close = np.isfinite(errors) & (
            errors <= tolerance.atol + tolerance.rtol * np.abs(_widened(new))
        )
        self.differing += repeat * (
            len(errors) - (int(is_close.sum()) if tolerance and not is_whole else 0)
        )
        self.noise += repeat * float(np.square(errors).sum())
        if errors[worst := int(errors.argmax())] > self.largest:
            self.largest, self.worst_index = float(errors[worst]), start + int(unequal[worst])


def measure(old: Reader, new: Reader, tolerance: Tolerance) -> Job[Errors]:
    """The tensors have one shape, and both hold numbers or both strings."""
    errors, count = Errors(), old.tensor.count
    varying = max(old.varying, new.varying)
    steps = [(start, stop, 1) for start, stop in old.elements.steps(varying)]
    if count > varying:
        steps.append((varying, varying + 1, count - varying))
    is_one_form = old.tensor.type == new.tensor.type and not (old.quantisation or new.quantisation)
    for start, stop, repeat in steps:
        yield Progress("Comparing tensors", start, count)
        if not old.elements.width:
            indexes = range(start, stop)
            unequal = [n for n in indexes if old.elements.string(n) != new.elements.string(n)]
            errors.worst_index = (
                errors.worst_index if errors.differing or not unequal else unequal[0]
            )
            errors.differing += repeat * len(unequal)
            continue
        before, after = old.elements.read(start, stop), new.elements.read(start, stop)
        if not (is_one_form and before == after):
            with np.errstate(all="ignore"):
                errors.add(
                    old.numbers(before, start), new.numbers(after, start), start, repeat, tolerance
                )
    if errors.noise:
        signal = 0.0
        for start, stop, repeat in steps:
            yield Progress("Comparing tensors", start, count)
            with np.errstate(all="ignore"):
                sizes = np.abs(_widened(old.numbers(old.elements.read(start, stop), start)))
                signal += repeat * float(np.square(sizes).sum(where=np.isfinite(sizes)))
        is_drowned = not signal or math.isinf(errors.noise)
        errors.snr_db = (
            -math.inf if is_drowned else 10 * (math.log10(signal) - math.log10(errors.noise))
        )
    return errors


def _widened(numbers: Array) -> Array:
    return numbers.astype(np.complex128 if numbers.dtype.kind == "c" else np.float64)
