"""Arithmetic on sizes that are known only by name, such as `batch*sequence`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

_MOST_TERMS = 8
_LONGEST_KEY = 600
_LONGEST_TEXT = 80
LARGEST = 2**63 - 1


@dataclass(frozen=True, order=True, slots=True)
class _Factor:
    """A number that is never negative: a symbol, a quotient, or the lesser of two sizes."""

    key: str
    text: str | None = field(compare=False)
    least: int = field(compare=False)
    """Its smallest value if no input is empty."""
    follows_inputs: bool = field(compare=False)
    operation: str = field(compare=False, default="")
    operands: tuple[Size, ...] = field(compare=False, default=())


_Product: TypeAlias = tuple[_Factor, ...]


class Formula:
    """A sum of products, each with a whole coefficient. Arithmetic gives an int where it can.

    `UNKNOWN` is the formula without terms, and makes every result that it enters unknown.
    """

    __slots__ = ("key", "terms")

    def __init__(self, terms: Mapping[_Product, int]) -> None:
        self.terms = dict(sorted(terms.items(), key=lambda term: (not term[0], term[0])))
        self.key = "+".join(
            "*".join([str(times), *(factor.key for factor in product)])
            for product, times in self.terms.items()
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.text or "?"

    @property
    def text(self) -> str | None:
        """As people read it. None if it depends on a size without a name, or is too long."""
        words = []
        for product, times in self.terms.items():
            parts = [str(abs(times))] if abs(times) != 1 or not product else []
            for factor in product:
                if factor.text is None:
                    return None
                is_alone = len(product) == 1 and times == 1
                is_plain = is_alone or factor.operation == "min" or factor.text.isidentifier()
                parts.append(factor.text if is_plain else f"({factor.text})")
            words.append(("-" if times < 0 else "+") + "*".join(parts))
        text = "".join(sorted(words, key=lambda word: word[0])).removeprefix("+")
        alone = _only_factor(self)
        is_name = alone is not None and not alone.operation
        return text if text and (is_name or len(text) <= _LONGEST_TEXT) else None

    @property
    def follows_inputs(self) -> bool:
        """Whether the sizes of the model's inputs are all that it depends on."""
        factors = [factor for product in self.terms for factor in product]
        return bool(factors) and all(factor.follows_inputs for factor in factors)

    def __add__(self, other: Size) -> Size:
        if UNKNOWN in (self, other):
            return UNKNOWN
        total = Counter(self.terms)
        total.update(_terms(other))
        return _sum_of(total)

    def __mul__(self, other: Size) -> Size:
        if UNKNOWN in (self, other):
            return UNKNOWN
        total: Counter[_Product] = Counter()
        for left, times in self.terms.items():
            for right, more in _terms(other).items():
                total[tuple(sorted(left + right))] += times * more
        return _sum_of(total)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Size:
        return self * -1

    def __sub__(self, other: Size) -> Size:
        return self + -other

    def __rsub__(self, other: Size) -> Size:
        return -self + other

    def __floordiv__(self, other: Size) -> Size:
        return _quotient(self, other)

    def __rfloordiv__(self, other: Size) -> Size:
        return _quotient(other, self)


Size: TypeAlias = "int | Formula"
UNKNOWN = Formula({})


def input_size(name: str, *, is_shown: bool) -> Formula:
    """An open dimension of the model's inputs."""
    return Formula({(_Factor(repr(name), name if is_shown else None, 1, True),): 1})


def declared_size(name: str) -> Formula:
    """A size that the model names elsewhere than in its inputs, such as `detections`."""
    return Formula({(_Factor(repr(name), name, 0, False),): 1})


def nameless(number: int) -> Formula:
    """A size that only running the model would tell. It is equal to itself, unlike `UNKNOWN`."""
    return Formula({(_Factor(f"?{number}", None, 0, False),): 1})


def is_same(one: Size, other: Size) -> bool:
    return one == other and one != UNKNOWN


def least(size: Size, *, may_be_empty: bool = False) -> float:
    """A number that it is never below. Unless `may_be_empty`, inputs are taken not to be empty."""
    terms = _terms(size)
    if size == UNKNOWN or any(times < 0 for product, times in terms.items() if product):
        return -math.inf
    if may_be_empty:
        return terms.get((), 0)
    return sum(times * math.prod(f.least for f in product) for product, times in terms.items())


def minimum(one: Size, other: Size) -> Size:
    if _is_at_most(one, other):
        return one
    if _is_at_most(other, one):
        return other
    lowest = min(least(one), least(other))
    if lowest < 0:
        return UNKNOWN
    one, other = sorted((one, other), key=_key)
    texts = _text(one), _text(other)
    text = None if None in texts else "min({}, {})".format(*texts)
    return _operation("min", (one, other), text, int(lowest))


def maximum(one: Size, other: Size) -> Size:
    return one + other - minimum(one, other)


def broadcast(one: Size, other: Size) -> Size:
    """The size of the result where these two meet, given that they can."""
    for this, that in ((one, other), (other, one)):
        if that == 1 or this == that or (isinstance(this, int) and this != 1):
            return this
        # A table of positions is cut to min(n, 512), which is 1 only where n is.
        factor = _only_factor(that)
        is_cut = factor is not None and factor.operation == "min" and this in factor.operands
        if factor and is_cut and all(each == this or least(each) > 1 for each in factor.operands):
            return this
    return UNKNOWN


def _is_at_most(one: Size, other: Size) -> bool:
    factor = _only_factor(one)
    bounds = factor.operands if factor and factor.operation == "min" else ()
    return any(least(other - bound) >= 0 for bound in (one, *bounds))


def _quotient(dividend: Size, divisor: Size) -> Size:
    """Rounded down."""
    if UNKNOWN in (dividend, divisor) or divisor == 0:
        return UNKNOWN
    if isinstance(divisor, Formula):
        exact = _exact_quotient(dividend, divisor)
        return _quotient_factor(dividend, divisor) if exact is None else exact
    if divisor < 0:
        return -dividend // -divisor
    terms = _terms(dividend)
    whole = _sum_of({product: times // divisor for product, times in terms.items()})
    rest = {product: times % divisor for product, times in terms.items()}
    common = math.gcd(divisor, *(times for product, times in rest.items() if product))
    rest, divisor = {product: times // common for product, times in rest.items()}, divisor // common
    constant = rest.pop((), 0)
    varying = _sum_of(rest)
    if varying == 0:
        return whole
    if (inner := _only_factor(varying)) and inner.operation == "//":
        above, below = inner.operands
        return whole + (above + constant * below) // (below * divisor)
    return whole + _quotient_factor(varying + constant, divisor)


def _exact_quotient(dividend: Size, divisor: Formula) -> Size | None:
    """The result if dividing leaves nothing over, as far as dividing by one term shows that."""
    first, first_times = next(iter(divisor.terms.items()))
    parts = {
        tuple((Counter(product) - Counter(first)).elements()): times // first_times
        for product, times in _terms(dividend).items()
        if Counter(first) <= Counter(product)
    }
    result = _sum_of(parts)
    return result if result * divisor == dividend else None


def _quotient_factor(dividend: Size, divisor: Size) -> Size:
    if min(least(dividend), least(divisor)) < 0:
        return UNKNOWN
    texts = [_text(dividend), _text(divisor)]
    enclosed = (t if t.isidentifier() or t.isdigit() else f"({t})" for t in texts if t)
    text = None if None in texts else "//".join(enclosed)
    lowest = int(least(dividend)) // divisor if isinstance(divisor, int) else 0
    return _operation("//", (dividend, divisor), text, lowest)


def _operation(name: str, operands: tuple[Size, Size], text: str | None, lowest: int) -> Size:
    key = f"{name}({','.join(map(_key, operands))})"
    follows_inputs = all(isinstance(each, int) or each.follows_inputs for each in operands)
    return _sum_of({(_Factor(key, text, lowest, follows_inputs, name, operands),): 1})


def _sum_of(terms: Mapping[_Product, int]) -> Size:
    terms = {product: times for product, times in terms.items() if times}
    if len(terms) > _MOST_TERMS or any(abs(times) > LARGEST for times in terms.values()):
        return UNKNOWN
    if not any(terms):
        return terms.get((), 0)
    formula = Formula(terms)
    return formula if len(formula.key) <= _LONGEST_KEY else UNKNOWN


def _terms(size: Size) -> Mapping[_Product, int]:
    return size.terms if isinstance(size, Formula) else {(): size}


def _only_factor(size: Size) -> _Factor | None:
    match list(_terms(size).items()):
        case [((factor,), 1)]:
            return factor
    return None


def _key(size: Size) -> str:
    return size.key if isinstance(size, Formula) else str(size)


def _text(size: Size) -> str | None:
    return size.text if isinstance(size, Formula) else str(size)
