"""What a field's values stand for, as `formats.toml` declares it.

The field's row on its page prints each declaration, and the parser follows it.
"""

from __future__ import annotations

from dataclasses import dataclass, field

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9, "ps": 10**12}


@dataclass(slots=True, kw_only=True)
class Reference:
    """From `[refers]`: each value names one element of a list or map in an enclosing message."""

    to: list[str]
    """The full name of that repeated field or map. Of several, the nearest one counts."""
    key: str | None = None
    """The field of each element that a value matches. None: a position, or the map's key."""
    none: int | str | None = None
    """The value that refers to nothing."""


@dataclass(slots=True, kw_only=True)
class Cases:
    """From `[holds]`: which message a bytes field holds depends on the field `by`, beside it."""

    by: str
    messages: dict[str, str] = field(default_factory=dict)
    """From a value of `by`, as an enum's name, a number or a string, to a message's full name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Notation:
    """From `[shows]`: how people write the field's values."""

    kind: str
    """`time`, `duration`, `size`, `hex`, `uuid`, `ip`, `text`, or `quantity`: a scaled number."""
    unit: str = ""
    """For a time or a duration, a key of TICKS_PER_SECOND. For a quantity, any text."""
    scale: float = 1
    """What a quantity's stored number is multiplied by."""
