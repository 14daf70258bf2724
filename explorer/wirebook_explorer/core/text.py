"""Turning bytes into text."""

from __future__ import annotations

import json


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Raises UnicodeDecodeError."""
    return data.decode(json.detect_encoding(data))
