"""Whether each of many ranges divides into fields, whatever they mean."""

from __future__ import annotations

import numpy as np

from wirebook_explorer.schema.model import LEN, VARINT
from wirebook_explorer.wire.columns.numbers import Array, varints_at
from wirebook_explorer.wire.values import FIXED_SIZES

_FEWEST_RANGES = 16
"""With fewer left, a step for them all is slower than scanning each."""
_UNKNOWN_SIZE = 2**30
_SIZES = np.array([FIXED_SIZES.get(wire_type, _UNKNOWN_SIZE) for wire_type in range(8)], np.intp)


def doubtful(data: Array, starts: Array, ends: Array) -> Array:
    """The indexes, in order, of ranges that are not plainly whole. `scan` must judge those.

    `data` has 16 bytes to spare after every range.
    """
    is_whole = starts == ends
    rows = np.flatnonzero(~is_whole)
    positions, ends = starts[rows], ends[rows]
    while len(rows) >= _FEWEST_RANGES:
        tags, bodies = varints_at(data, positions, 4)
        bodies = np.minimum(bodies, ends)
        wire_types = tags & 7
        has_length, is_varint = wire_types == LEN, wire_types == VARINT
        positions = bodies + _SIZES[wire_types]
        if is_varint.any():
            positions[is_varint] = varints_at(data, bodies[is_varint], 10)[1]
        if has_length.any():
            sizes, payloads = varints_at(data, bodies[has_length], 4)
            positions[has_length] = payloads + sizes.astype(np.intp)
        positions[tags < 8] = _UNKNOWN_SIZE
        if not (goes_on := positions < ends).all():
            is_whole[rows[positions == ends]] = True
            rows, positions, ends = rows[goes_on], positions[goes_on], ends[goes_on]
    return np.flatnonzero(~is_whole)
