"""How far apart two real numbers may be and still count as equal."""

from __future__ import annotations

import math
from dataclasses import dataclass

from wirebook_explorer.core.problems import InputError


@dataclass(frozen=True, slots=True)
class Tolerance:
    """As for `numpy.isclose`, with NaN equal to NaN. It is false if it allows nothing."""

    atol: float = 0
    rtol: float = 0

    def __post_init__(self) -> None:
        for name, value in (("atol", self.atol), ("rtol", self.rtol)):
            if not 0 <= value < math.inf:
                raise InputError(f"{name} must be a finite number that is not negative: {value}.")

    def __bool__(self) -> bool:
        return bool(self.atol or self.rtol)

    def allows(self, old: float, new: float) -> bool:
        """With no tolerance, minus zero differs from zero, as it does for protobuf."""
        if not (self and math.isfinite(old) and math.isfinite(new)):
            return repr(old) == repr(new)
        return abs(old - new) <= self.atol + self.rtol * abs(new)
