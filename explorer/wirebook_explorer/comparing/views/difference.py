"""The difference between two tensors as a tensor, so that it has a heat map and a histogram."""

from __future__ import annotations

from copy import copy

import numpy as np

from wirebook_explorer.comparing.errors import Reader
from wirebook_explorer.comparing.weights import Weights, scales_of
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.source import Slice
from wirebook_explorer.tensors.elements import Elements
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.tensors.types import NUMERIC_TYPES


class _Differences(Elements):
    def __init__(self, old: Reader, new: Reader) -> None:
        self._old, self._new = old, new
        is_complex = "complex" in (old.tensor.type.kind, new.tensor.type.kind)
        self.type = NUMERIC_TYPES["complex128" if is_complex else "float64"]
        self.width = self.type.width

    @property
    def count(self) -> int:
        return self._new.tensor.count

    @property
    def varying(self) -> int:
        return max(self._old.varying, self._new.varying)

    def locate(self, index: int) -> Slice | None:
        return self._new.elements.locate(index)

    def read(self, start: int, stop: int) -> bytes:
        with np.errstate(all="ignore"):
            old, new = (
                each.numbers(each.elements.read(start, stop), start).astype(self.type.array_code)
                for each in (self._old, self._new)
            )
            is_equal = (old == new) | (np.isnan(old) & np.isnan(new))
            return np.where(is_equal, 0, new - old).tobytes()


def difference(old: Weights, new: Weights, old_name: str, new_name: str) -> Job[Tensor]:
    """New less old, each dequantised. Its places are the new tensor's."""
    tensors = old.by_name[old_name], new.by_name[new_name]
    readers = []
    for tensor, scales in zip(tensors, scales_of(old, new, *tensors), strict=True):
        readers.append(Reader(tensor, (yield from tensor.complete_elements()), scales))
    elements, result = _Differences(*readers), copy(tensors[1])
    result.name, result.type, result.elements = "New − old", elements.type, elements
    result.storage = "computed from both"
    return result
