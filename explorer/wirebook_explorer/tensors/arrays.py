"""From words to NumPy arrays, and the limit on how large those may grow."""

from __future__ import annotations

import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_EXPANDED_BYTES
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.varint import MAX_VARINT_BYTES
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.tensors.elements import CHUNK_WORDS, Elements
from wirebook_explorer.tensors.types import ElementType, value_table

Array: TypeAlias = NDArray[Any]

_WIDEST_WIDENING = 8
_LARGEST_SKIP = 2**14
"""Reading through this many unwanted elements is cheaper than another read."""


def decode(type: ElementType, words: bytes) -> Array:
    if type.has_table:
        return _table(type).take(np.frombuffer(words, np.uint8))
    if type.is_half_of_float32:
        words = (np.frombuffer(words, "<u2").astype("<u4") << 16).tobytes()
    return np.frombuffer(words, type.array_code)


@cache
def _table(type: ElementType) -> Array:
    return np.array(value_table(type), type.array_code)


def decode_varints(data: bytes) -> NDArray[np.uint64]:
    """The varints that fill `data`, all advanced together a byte at a time."""
    octets = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(octets < 0x80)
    lengths = np.diff(ends, prepend=-1)
    starts = ends - lengths + 1
    values = (octets[starts] & 0x7F).astype(np.uint64)
    for position in range(1, min(int(lengths.max(initial=0)), MAX_VARINT_BYTES)):
        longer = np.flatnonzero(lengths > position)
        bits = (octets[starts[longer] + position] & 0x7F).astype(np.uint64)
        values[longer] |= bits << np.uint64(7 * position)
    return values


def string_lengths(elements: Elements, start: int, stop: int) -> NDArray[np.int64]:
    found = map(elements.locate, range(start, stop))
    return np.array([string.size if string else 0 for string in found], np.int64)


def take(type: ElementType, elements: Elements, indices: NDArray[np.int64]) -> Job[Array]:
    """Numbers from anywhere in a tensor, in as few reads as is worthwhile."""
    wanted, order = np.unique(np.minimum(indices, elements.varying - 1), return_inverse=True)
    values = np.empty(len(wanted), type.array_code)
    apart = (np.diff(wanted) > _LARGEST_SKIP) | (np.diff(wanted // CHUNK_WORDS) > 0)
    done = 0
    for near in np.split(wanted, np.flatnonzero(apart) + 1) if len(wanted) else ():
        start, stop = int(near[0]), int(near[-1]) + 1
        read = decode(type, elements.read(start, stop))
        values[done : done + len(near)] = read[(near - start).astype(np.intp)]
        done += len(near)
        yield Progress("Reading values", done, len(wanted))
    return values[order]


def check_expansion(subject: str, size: int, stored: int) -> None:
    if size > MAX_EXPANDED_BYTES + _WIDEST_WIDENING * stored:
        raise InputError(
            f"{subject} would expand from {byte_size(stored)} to {byte_size(size)}, past the limit "
            f"of {MAX_EXPANDED_BYTES >> 30} GiB on values that are implied and not stored. "
            "The explorer shows values and statistics without expanding them."
        )


def check_shape(subject: str, shape: tuple[int, ...]) -> None:
    """Refuse what NumPy would: too many dimensions, or huge ones beside an empty one."""
    try:
        np.empty(shape if 0 in shape else (0,) * len(shape), np.complex128)
    except ValueError:
        raise InputError(f"{subject} has a shape that NumPy cannot hold.") from None


def whole_array(
    subject: str, type: ElementType, shape: tuple[int, ...], elements: Elements, stored_bytes: int
) -> Array:
    """All of a tensor's values. `subject` names the tensor at the start of any error's message."""
    count = math.prod(shape)
    dtype = np.dtype(type.array_code if type.is_numeric else object)
    check_shape(subject, shape)
    check_expansion(subject, count * dtype.itemsize, stored_bytes)
    try:
        values = np.empty(count, dtype)
    except MemoryError:
        size = byte_size(count * dtype.itemsize)
        raise InputError(f"{subject} needs {size}, more memory than there is.") from None
    varying = min(elements.varying, count)
    for start, stop in elements.steps(varying):
        if type.is_numeric:
            values[start:stop] = decode(type, elements.read(start, stop))
        else:
            values[start:stop] = strings(type, elements, start, stop)
    if varying < count:
        values[varying:] = values[varying - 1 : varying].copy()
    return values.reshape(shape)


def strings(type: ElementType, elements: Elements, start: int, stop: int) -> list[Any]:
    """As `bytes` or, where the type is text, as `str` that keeps any bytes that are not UTF-8."""
    found = [elements.string(index) for index in range(start, stop)]
    return [s.decode("utf-8", "surrogateescape") for s in found] if type.kind == "text" else found
