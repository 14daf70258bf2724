"""A column's histogram: a few bars, each with the filter that keeps its rows."""

from __future__ import annotations

import json
import math
import sys
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from wirebook_explorer.core.wording import shortened
from wirebook_explorer.rows.shapes import Column
from wirebook_explorer.rows.statistics.counts import Long, order_of
from wirebook_explorer.rows.statistics.distribution import Distribution
from wirebook_explorer.rows.statistics.summary import Summary

MOST_BARS = 16
_LARGEST = Fraction(sys.float_info.max)
_COMMONEST_SHARE = 0.05
"""If the commonest texts are fewer than this of all, their lengths say more than they do."""


class Bar(NamedTuple):
    label: str
    height: int
    """How many values it stands for, of which one row may have several."""
    filter: str


class Histogram(NamedTuple):
    what: str
    """`values`, `commonest values` or `lengths`."""
    bars: list[Bar]
    is_exact: bool


def histogram_of(column: Column, summary: Summary) -> Histogram:
    values, top = summary.values, summary.values.top(MOST_BARS)
    is_short = not any(isinstance(value, Long) for value, _ in top)
    if values.is_exact and values.distinct <= MOST_BARS and is_short:
        top.sort(key=lambda each: order_of(each[0]))
        return Histogram("values", [_equal_to(column, *each) for each in top], True)
    if summary.numbers.count:
        return Histogram("values", _ranges(column, "{}", summary.numbers), summary.numbers.is_exact)
    is_common = top[0][1] > 1 and sum(n for _, n in top) >= _COMMONEST_SHARE * summary.count
    if (is_short and is_common) or not summary.sizes.count:
        bars = [_equal_to(column, *each) for each in top]
        return Histogram("commonest values", bars, values.is_exact)
    return Histogram("lengths", _ranges(column, "len({})", summary.sizes), summary.sizes.is_exact)


def literal(value: Any) -> str:
    """As an expression spells it."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _equal_to(column: Column, value: Any, count: int) -> Bar:
    name, text = column.expression, literal(value)
    test = f"{text} in {name}" if column.is_list else f"{name} == {text}"
    return Bar(shortened(text, 40), count, _if_there(column, test, column.shape.default == value))


def _ranges(column: Column, measure: str, distribution: Distribution) -> list[Bar]:
    edges = _edges(distribution)
    below = [0, *distribution.counts_below(edges[1:-1]), distribution.count]
    bars = []
    for (low, high), (first, last) in zip(pairwise(edges), pairwise(below), strict=True):
        subject = measure.format("x" if column.is_list else column.expression)
        is_one = distribution.is_whole and high == low + 1
        test = f"{subject} == {low}" if is_one else f"{low} <= {subject} < {high}"
        if column.is_list:
            test = f"any({test} for x in {column.expression})"
        label = f"{low}" if is_one else f"{low} to {high - 1 if distribution.is_whole else high}"
        default = column.shape.default
        size = len(default) if isinstance(default, str | bytes) else default
        holds_default = size is not None and low <= size < high
        bars.append(Bar(label, last - first, _if_there(column, test, holds_default)))
    return bars


def _if_there(column: Column, test: str, holds_default: bool) -> str:
    """An absent field reads as its default, but is in no bar."""
    asked = column if column.shape.can_be_unset else Column(column.steps[:-1])
    is_needed = holds_default and asked.steps and not column.is_list
    return f"has({asked.expression}) and {test}" if is_needed else test


def _edges(distribution: Distribution) -> list[Any]:
    """Round numbers, from one at or below the least to one above the greatest."""
    low, high = distribution.least or 0, distribution.greatest or 0
    span = max(high / MOST_BARS - low / MOST_BARS, abs(high) * 1e-14, 1e-300)
    power = math.floor(math.log10(span))
    power = max(power, 0) if distribution.is_whole else power
    for digit in (1, 2, 5, 10, 20, 50):
        step = Fraction(digit) * Fraction(10) ** power
        first, last = (Fraction(repr(end)) // step for end in (low, high))
        if last - first < MOST_BARS:
            break
    edges = [step * index for index in range(first, last + 2)]
    is_whole = step.denominator == 1 and max(abs(low), abs(high)) < 2**64
    return [int(edge) if is_whole else float(max(-_LARGEST, min(edge, _LARGEST))) for edge in edges]
