"""`shortest_float32` for a long list at once."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from wirebook_explorer.wire.values import EXACTLY_SCALED, shortest_float32

_POWERS_OF_TEN = np.array([float(10**power) for power in range(13)])


def shortest_float32s(values: list[float]) -> list[float]:
    shortest: list[float] = shortened(np.array(values)).tolist()
    return shortest


def shortened(result: NDArray[np.float64]) -> NDArray[np.float64]:
    """In place. Those that are very large or very small are done one by one."""
    sizes = np.abs(result)
    is_in_reach = (sizes >= EXACTLY_SCALED[0]) & (sizes < EXACTLY_SCALED[1])
    others = np.flatnonzero(~is_in_reach & (sizes != 0))
    result[others] = list(map(shortest_float32, result[others].tolist()))
    waiting = np.flatnonzero(is_in_reach)
    exponents = np.floor(np.log10(sizes[waiting])).astype(np.intp)
    for digits in range(6, 10):
        exact, scale = result[waiting], _POWERS_OF_TEN[digits - 1 - exponents]
        rounded = np.rint(exact * scale) / scale
        is_enough = rounded.astype(np.float32) == exact
        result[waiting[is_enough]] = rounded[is_enough]
        waiting, exponents = waiting[~is_enough], exponents[~is_enough]
    return result
