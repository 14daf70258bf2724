"""How steps, times and logged numbers read in a table."""

from __future__ import annotations

import struct
from datetime import UTC, datetime

from wirebook_explorer.views.table import Column
from wirebook_explorer.wire.values import float_text

STEP_COLUMN = Column("Step", numeric=True, width=8)
TIME_COLUMN = Column("Time", note="UTC", width=23)


def clock_time(seconds: float) -> str:
    """`2024-03-01 12:00:00.250`, in UTC; the bare number if it is no date."""
    try:
        moment = datetime.fromtimestamp(seconds, UTC)
    except (OSError, OverflowError, ValueError):
        return repr(seconds)
    return moment.replace(tzinfo=None).isoformat(" ", "milliseconds")


def number_text(value: float) -> str:
    """The shortest exact spelling, as a float32 if the value is one: 0.1, not 0.10000000149.

    A whole number keeps every digit: as a float32, 1073741824 would be 1073741800.
    """
    if value % 1 == 0 and abs(value) < 2**53:
        return f"{value:.0f}"
    is_single = abs(value) < 3e38 and struct.unpack("f", struct.pack("f", value))[0] == value
    return float_text(value, is_double=not is_single)
