"""Numbers at many offsets of one buffer at once.

In WebAssembly, picking elements by index costs several times as much as arithmetic on them, so
this package picks seldom. An unaligned pick costs about three aligned ones, whatever its width.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wirebook_explorer.core.varint import MAX_VARINT_BYTES
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.values import FIXED_CODES

Array: TypeAlias = NDArray[Any]

_FEW = 3
"""Once fewer than one in this many varints has another byte, those few are read on their own."""
_VARINT_TYPES = {
    "int32": "i4",
    "enum": "i4",
    "sint32": "i4",
    "uint32": "u4",
    "int64": "i8",
    "sint64": "i8",
    "uint64": "u8",
    "bool": "?",
}


def dtype_of(field: Field) -> np.dtype[Any]:
    return np.dtype(FIXED_CODES.get(field.kind) or _VARINT_TYPES[field.kind])


def fixed_at(data: Array, offsets: Array, dtype: np.dtype[Any] | str) -> Array:
    """The little-endian number at each offset, aligned or not."""
    count = len(data) - np.dtype(dtype).itemsize + 1
    at_each_byte: Array = np.ndarray((count,), dtype, data, strides=(1,))
    return at_each_byte[offsets]


def words_at(data: Array, offsets: Array, count: int) -> Array:
    """Row `n` has the `n`th 64-bit word from each offset. Past the buffer's end are zeros."""
    if offsets.max() + 8 * count > len(data):
        data = np.concatenate([data, np.zeros(8 * count, np.uint8)])
    picked = fixed_at(data, offsets, f"V{8 * count}")
    return picked.view(np.uint64).reshape(-1, count).T.copy()


def varints_at(data: Array, offsets: Array, longest: int) -> tuple[Array, Array]:
    """Each varint, in an unsigned type that is wide enough, and the offset after it.

    One of more than `longest` bytes ends past the buffer, so that a bounds check catches it.
    """
    values = data[offsets]
    ends = offsets + 1
    if values.tobytes().isascii():  # None is 0x80 or more, which this finds sooner than `max`.
        return values, ends
    more = (values >> 7).view(np.bool_)
    values = (values & 0x7F).astype(np.uint32)
    for index in range(1, longest):
        if index == 4:
            values = values.astype(np.uint64)
        if np.count_nonzero(more) * _FEW < len(more):
            rows = np.flatnonzero(more)
            rest, ends[rows] = varints_at(data, offsets[rows] + index, longest - index)
            values = values.astype(np.uint64 if longest > 4 else np.uint32, copy=False)
            values[rows] |= rest.astype(values.dtype) << 7 * index
            return values, ends
        byte = data[index:][offsets]
        byte *= more
        ends += more
        values |= (byte & 0x7F).astype(values.dtype) << 7 * index
        more = byte >= 0x80
        if not more.any():
            return values, ends
    ends[more] = len(data)
    return values, ends


def from_varints(field: Field, raw: Array) -> Array:
    dtype = dtype_of(field)
    if field.kind in ("sint32", "sint64"):
        raw = raw.astype(f"u{dtype.itemsize}")
        raw = (raw >> 1).astype(dtype) ^ -(raw & 1).astype(dtype)
    return raw.astype(dtype)


def spread(starts: Array, counts: Array, stride: int = 1) -> Array:
    """`counts[i]` offsets from each `starts[i]`, `stride` apart, all in one array."""
    if not counts.all():
        starts, counts = starts[counts > 0], counts[counts > 0]
    # Adding up the steps from each offset to the next is far quicker than `np.repeat`.
    so_far = np.cumsum(counts, dtype=np.intp)
    steps = np.full(so_far[-1] if len(so_far) else 0, stride, np.intp)
    steps[:1] = starts[:1]
    steps[so_far[:-1]] = starts[1:] - (starts + (counts - 1) * stride)[:-1]
    return np.cumsum(steps, dtype=np.intp)


def fixed_runs(data: Array, starts: Array, ends: Array, dtype: np.dtype[Any]) -> Array:
    """Every number in runs that each hold a whole number of them."""
    counts = (ends - starts) // dtype.itemsize
    offsets = starts if (counts == 1).all() else spread(starts, counts, dtype.itemsize)
    return fixed_at(data, offsets, dtype)


def varint_runs(data: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Every varint in the runs, how many each run has, and which runs are damaged."""
    sizes = ends - starts
    if sizes.max(initial=0) <= MAX_VARINT_BYTES:
        values, after = varints_at(data, starts, MAX_VARINT_BYTES)
        if (after == ends).all():
            return values, np.ones(len(starts), np.intp), np.zeros(len(starts), np.bool_)
    damaged = (sizes > 0) & (data[ends - 1] >= 0x80)
    sizes[damaged] = 0
    joined = data[spread(starts, sizes)]
    is_first = np.ones(len(joined) + 1, np.bool_)
    np.less(joined, 0x80, out=is_first[1:])
    firsts = np.flatnonzero(is_first[:-1])
    padded = np.concatenate([joined, np.zeros(MAX_VARINT_BYTES, np.uint8)])
    values, after = varints_at(padded, firsts, MAX_VARINT_BYTES)
    so_far = np.cumsum(is_first, dtype=np.intp)[np.cumsum(sizes, dtype=np.intp)] - 1
    damaged[np.searchsorted(so_far, np.flatnonzero(after == len(padded)), "right")] = True
    return values, np.diff(so_far, prepend=0), damaged
