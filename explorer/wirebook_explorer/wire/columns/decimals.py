"""Very many numbers as decimal text at once, spelt as Python spells each.

Text is made four characters to a 32-bit word, with zero bytes wherever there is no character.
"""

from __future__ import annotations

import numpy as np

from wirebook_explorer.wire.columns.numbers import Array

_GROUP = 10_000
_PLACES = 12
"""After the point: enough for nine digits of the smallest float that Python writes in full."""
_POWERS = np.array([10**exponent for exponent in range(_PLACES + 1)], np.int64)
_DECADES = np.array([float(f"1e{exponent}") for exponent in range(-4, 7)])
"""Floats outside these are spelt one by one."""


def word(text: str) -> np.uint32:
    return np.uint32(int.from_bytes(text.encode(), "little"))


def _group_tables() -> list[Array]:
    """The four digits of each group; then the same without zeros on the left, or on the right."""
    digits = (np.arange(_GROUP)[:, None] // [1000, 100, 10, 1] % 10).astype(np.uint8)
    has_begun = digits.cumsum(axis=1) > 0
    goes_on = digits[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
    whole = digits + ord("0")
    return [
        np.concatenate([whole, whole * kept]).view("<u4")[:, 0] for kept in (has_begun, goes_on)
    ]


_TRIMMED_LEFT, _TRIMMED_RIGHT = _group_tables()


def decimal_words(values: Array) -> list[Array]:
    """Columns of words, whose rows spell these int64 or float32 values."""
    if values.dtype.kind == "f":
        return _float_words(values)
    return [(values < 0) * word("-"), *_whole_words(np.abs(values).view(np.uint64))]


def shortest_doubles(floats: Array) -> list[float]:
    """For each float32, the double with the fewest digits that rounds to it."""
    return list(map(float, floats.astype(str).tolist()))


def text_of(words: list[Array]) -> str:
    """Row after row."""
    return np.stack(words, axis=1, dtype="<u4").tobytes().translate(None, b"\0").decode()


def _whole_words(numbers: Array) -> list[Array]:
    words: list[Array] = []
    is_zero = numbers == 0
    while not words or numbers.any():
        higher = numbers // _GROUP
        index = (numbers - higher * _GROUP).astype(np.intp) + (higher == 0) * _GROUP
        words.insert(0, _TRIMMED_LEFT[index])
        numbers = higher
    words[-1][is_zero] = word("0")
    return words


def _fraction_words(fractions: Array) -> list[Array]:
    words: list[Array] = []
    are_zeros = np.ones(len(fractions), np.bool_)
    for _ in range(_PLACES // 4):
        higher = fractions // _GROUP
        group = (fractions - higher * _GROUP).astype(np.intp)
        words.insert(0, _TRIMMED_RIGHT[group + are_zeros * _GROUP])
        are_zeros &= group == 0
        fractions = higher
    words[0][are_zeros] = word("0")
    return words


def _float_words(floats: Array) -> list[Array]:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(floats).astype(np.float64)
    is_odd = ~((sizes >= _DECADES[0]) & (sizes < _DECADES[-1]) | (sizes == 0))
    sizes[is_odd] = 0
    fixed = _fixed_point(sizes)
    whole = fixed // _POWERS[_PLACES]
    words = [
        np.signbit(floats) * word("-"),
        *_whole_words(whole),
        np.full(len(floats), word(".")),
        *_fraction_words(fixed - whole * _POWERS[_PLACES]),
    ]
    if is_odd.any():
        texts = np.array(list(map(repr, shortest_doubles(floats[is_odd]))), f"S{4 * len(words)}")
        for column, odd in zip(words, texts.view("<u4").reshape(len(texts), -1).T, strict=True):
            column[is_odd] = odd
    return words


def _fixed_point(sizes: Array) -> Array:
    """The shortest decimal that rounds to each float32, times ten to the power `_PLACES`.

    Six digits lie further apart than floats do, so any shorter decimal is among them. Nine always
    suffice. A float32 times a power of ten up to the twelfth is exact as a double.
    """
    places = len(_DECADES) - 1 - np.searchsorted(_DECADES[1:], sizes, "right") - 1
    scale, floats = _POWERS.astype(np.float64)[places], sizes.astype(np.float32)
    for _ in range(6, 9):
        is_too_short = (np.rint(sizes * scale) / scale).astype(np.float32) != floats
        places += is_too_short
        scale *= 1 + 9.0 * is_too_short
    fixed: Array = np.rint(sizes * scale).astype(np.int64) * _POWERS[_PLACES - places]
    return fixed
