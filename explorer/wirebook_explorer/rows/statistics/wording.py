"""The figures of a report, as people read them."""

from __future__ import annotations

from base64 import b64decode
from typing import Any

from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.wording import byte_size, counted, escaped, rounded, shortened

_SHOWN_BYTES = 4


def figure(number: float | None, is_estimate: bool = False) -> str:
    if number is None:
        return ""
    text = f"{number:,}" if isinstance(number, int) else rounded([number], 4)[0]
    if isinstance(number, float) and 1000 <= abs(number) < 1e15:
        text = f"{number:,.0f}"
    return "~" * is_estimate + text


def lengths_text(lengths: dict[str, Any]) -> str:
    least, greatest = lengths["min"], lengths["max"]
    return f"{least:,}" if least == greatest else f"{least:,} to {greatest:,}"


def value_text(value: Any, width: int) -> str:
    """One of `top`, or a group's value."""
    match value:
        case None:
            return "(missing)"
        case {"start": str(start)}:
            return escaped(start, width)
        case {"start": start, "length": length}:
            return f"{value_text(start, width).partition(' (')[0]} ({byte_size(length)})"
        case {"base64": encoded}:
            if not (data := b64decode(encoded)):
                return '""'
            more = f"… ({byte_size(len(data))})" if len(data) > _SHOWN_BYTES else ""
            return f"0x{data[:_SHOWN_BYTES].hex().upper()}{more}"
    return escaped(value, width) if isinstance(value, str) else shortened(json_text(value), width)


def duplicates_text(duplicates: dict[str, Any], has_files: bool) -> str:
    if not duplicates["examples"]:
        return "No duplicates in a sample of them." if duplicates["estimated"] else "No duplicates."
    first, second = (
        f"record {row['record']:,}" + (f" of {row['file']}" if has_files else "")
        for row in map(duplicates["examples"][0].get, ("first", "second"))
    )
    count = "~" * duplicates["estimated"] + counted(duplicates["count"], "duplicate")
    return f"{count}, as in {first}." if first == second else f"{count}: {second} repeats {first}."
