"""Element types, apart from any one format's numbering of them.

Whatever its storage, a number is handled as a *word*: its bit pattern, little-endian, in a whole
number of bytes. A type that is narrower than a byte has a byte to itself.
"""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from wirebook_explorer.core.wording import escaped, rounded
from wirebook_explorer.wire.values import float_text, string_value

Number: TypeAlias = bool | int | float | complex
Kind: TypeAlias = Literal["bool", "int", "uint", "float", "complex", "bytes", "text", "opaque"]

_STRUCT_CODES = {
    "int": {1: "b", 2: "h", 4: "i", 8: "q"},
    "uint": {1: "B", 2: "H", 4: "I", 8: "Q"},
    "float": {2: "e", 4: "f", 8: "d"},
    "complex": {8: "2f", 16: "2d"},
}


class SmallFloat(NamedTuple):
    """A float of at most a byte. `special` says which bit patterns are not finite.

    - `ieee`: the highest exponent, as in IEEE 754.
    - `ones`: NaN has every exponent and mantissa bit set.
    - `minus-zero`: NaN takes the place of −0.
    """

    exponent_bits: int
    mantissa_bits: int
    bias: int
    special: Literal["ieee", "ones", "minus-zero", "none"]

    def value(self, word: int) -> float:
        magnitude_bits = self.exponent_bits + self.mantissa_bits
        negative, magnitude = word >> magnitude_bits & 1, word % 2**magnitude_bits
        exponent, mantissa = divmod(magnitude, 2**self.mantissa_bits)
        if self.special == "ones" and magnitude == 2**magnitude_bits - 1:
            return math.nan
        if self.special == "minus-zero" and negative and not magnitude:
            return math.nan
        fraction = mantissa / 2**self.mantissa_bits
        if self.special == "ieee" and exponent == 2**self.exponent_bits - 1:
            size = math.nan if mantissa else math.inf
        elif exponent or not self.mantissa_bits:
            size = math.ldexp(1 + fraction, exponent - self.bias)
        else:
            size = math.ldexp(fraction, 1 - self.bias)
        return -size if negative else size


@dataclass(frozen=True, slots=True)
class ElementType:
    label: str
    kind: Kind
    bits: int = 0
    """Zero for elements of varying length."""
    small_float: SmallFloat | None = None
    is_half_of_float32: bool = False
    """Whether its bits are the upper 16 of a float32, as bfloat16's are."""

    @property
    def width(self) -> int:
        """Bytes in a word."""
        return (self.bits + 7) // 8

    @property
    def is_numeric(self) -> bool:
        return self.bits > 0

    @property
    def has_table(self) -> bool:
        """Whether its words are single bytes whose values `value_table` lists."""
        return self.kind == "bool" or self.small_float is not None or 0 < self.bits < 8

    @property
    def array_code(self) -> str:
        """The NumPy type that holds every value of this numeric type exactly."""
        if self.small_float or self.is_half_of_float32:
            return "<f4"
        return f"<{self.kind[0]}{self.width}"

    def value(self, word: bytes) -> Number:
        if self.has_table:
            return value_table(self)[word[0]]
        if self.is_half_of_float32:
            word = bytes(2) + word
        parts = struct.unpack("<" + _STRUCT_CODES[self.kind][len(word)], word)
        return complex(*parts) if self.kind == "complex" else parts[0]

    def spelt(self, value: Number) -> str:
        """A value as text. A float gets the fewest digits that still identify it exactly."""
        if isinstance(value, complex):
            parts = (value.real, value.imag)
            real, imaginary = (float_text(part, is_double=self.bits == 128) for part in parts)
            return f"{real}{'' if imaginary.startswith('-') else '+'}{imaginary}j"
        if isinstance(value, float):
            return float_text(value, is_double=self.bits == 64)
        return str(value).lower()

    def shown(self, element: bytes, longest: int) -> str:
        """A word, or the start of a string, as it reads in a list."""
        if self.is_numeric:
            return self.spelt(self.value(element))
        if self.kind == "opaque":
            return f"<{self.label}>"
        return escaped(string_value(element), longest)

    def abbreviated(self, element: bytes) -> str:
        """As `shown`, but short enough to stand among several: a float may be rounded."""
        text = self.shown(element, 24)
        return rounded([float(text)], 4)[0] if self.kind == "float" and len(text) > 7 else text


@cache
def value_table(type: ElementType) -> tuple[Number, ...]:
    """The value of each byte. Bits above the type's own are ignored."""
    if type.small_float:
        return tuple(map(type.small_float.value, range(256)))
    if type.kind == "bool":
        return tuple(map(bool, range(256)))
    sign = 2 ** (type.bits - 1) if type.kind == "int" else 0
    return tuple((word + sign) % 2**type.bits - sign for word in range(256))


_ALL = (
    ElementType("bool", "bool", 8),
    *(ElementType(f"int{bits}", "int", bits) for bits in (2, 4, 8, 16, 32, 64)),
    *(ElementType(f"uint{bits}", "uint", bits) for bits in (2, 4, 8, 16, 32, 64)),
    *(ElementType(f"qint{bits}", "int", bits) for bits in (8, 16, 32)),
    *(ElementType(f"quint{bits}", "uint", bits) for bits in (8, 16)),
    *(ElementType(f"float{bits}", "float", bits) for bits in (16, 32, 64)),
    *(ElementType(f"complex{bits}", "complex", bits) for bits in (64, 128)),
    ElementType("bfloat16", "float", 16, is_half_of_float32=True),
    ElementType("float8_e5m2", "float", 8, SmallFloat(5, 2, 15, "ieee")),
    ElementType("float8_e5m2fnuz", "float", 8, SmallFloat(5, 2, 16, "minus-zero")),
    ElementType("float8_e4m3fn", "float", 8, SmallFloat(4, 3, 7, "ones")),
    ElementType("float8_e4m3fnuz", "float", 8, SmallFloat(4, 3, 8, "minus-zero")),
    ElementType("float8_e4m3b11fnuz", "float", 8, SmallFloat(4, 3, 11, "minus-zero")),
    ElementType("float8_e8m0fnu", "float", 8, SmallFloat(8, 0, 127, "ones")),
    ElementType("float6_e2m3fn", "float", 6, SmallFloat(2, 3, 1, "none")),
    ElementType("float6_e3m2fn", "float", 6, SmallFloat(3, 2, 3, "none")),
    ElementType("float4_e2m1fn", "float", 4, SmallFloat(2, 1, 1, "none")),
)
NUMERIC_TYPES = {type.label: type for type in _ALL}
