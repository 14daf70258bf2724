"""Arithmetic on shapes, some of whose sizes may not be known."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import zip_longest

from wirebook_explorer.lenses.tensorflow.ops.values import Sizes, completed


class UnknownError(Exception):
    """Something that a rule needs is not known."""


def product_of(sizes: Iterable[int | None]) -> int | None:
    factors = list(sizes)
    return None if None in factors else math.prod(size or 0 for size in factors)


def sum_of(sizes: Iterable[int | None]) -> int | None:
    terms = list(sizes)
    return None if None in terms else sum(size or 0 for size in terms)


def from_front(axis: int, rank: int) -> int:
    """An axis that may be counted from the end, as its index."""
    return range(rank)[axis]


def with_axis(shape: Sizes, axis: int, *sizes: int | None) -> Sizes:
    """The shape with these sizes in place of one."""
    axis = from_front(axis, len(shape))
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def with_new_axis(shape: Sizes, axis: int, size: int | None) -> Sizes:
    axis = from_front(axis, len(shape) + 1)
    return (*shape[:axis], size, *shape[axis:])


def agreed(shapes: Iterable[Sizes | None]) -> Sizes:
    """The shape of tensors that must all have the same one."""
    known = None
    for shape in shapes:
        if known is not None and completed(known, shape) != completed(shape, known):
            raise UnknownError
        known = completed(known, shape)
    if known is None:
        raise UnknownError
    return known


def broadcast(one: Sizes, other: Sizes) -> Sizes:
    sizes = []
    for pair in zip_longest(reversed(one), reversed(other), fillvalue=1):
        known = set(pair) - {1, None}
        if len(known) > 1:
            raise UnknownError
        sizes.append(known.pop() if known else None if None in pair else 1)
    return tuple(reversed(sizes))
