"""What a search for words looks in."""

from __future__ import annotations

_JUDGED_BYTES = 1024


def searchable(value: object) -> str:
    """All the text and numbers in a value, or in lists of values. Binary data has none."""
    if isinstance(value, bytes):
        head = value[:_JUDGED_BYTES].decode(errors="replace")
        is_binary = head.count("\N{REPLACEMENT CHARACTER}") > max(2, len(head) // 5)
        return "" if is_binary else value.decode(errors="replace")
    if isinstance(value, list):
        return " ".join(map(searchable, value))
    return "" if value is None else str(value)
