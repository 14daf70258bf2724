"""How a feature's values are written: as a member of a JSON object, or as a cell of CSV."""

from __future__ import annotations

import json
import math
from base64 import b64encode
from typing import Any

from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.lenses.tensorflow.examples.features import Key
from wirebook_explorer.lenses.tensorflow.examples.preview import as_text
from wirebook_explorer.lenses.tensorflow.examples.values import Values

_BASE64 = "base64"


def cell_of(key: Key, held: Any, is_bare: bool) -> object:
    if held is None:
        return ""
    if key.is_sequence or not is_bare:
        return json_text(member_of(key, held, is_bare))
    return bytes_cell(held[0]) if isinstance(held[0], bytes) else held[0]


def bytes_cell(value: bytes) -> str:
    """Bytes that are not text, and text that could pass for them, become `base64:` and that."""
    text = as_text(value)
    if text is None or text.startswith(f"{_BASE64}:"):
        return f"{_BASE64}:{b64encode(value).decode()}"
    return text


def member_of(key: Key, held: Any, is_bare: bool) -> object:
    return [_values(step, is_bare) for step in held] if key.is_sequence else _values(held, is_bare)


def _values(values: Values, is_bare: bool) -> object:
    if not values:
        return values
    if isinstance(values[0], bytes):
        values = list(map(_bytes, values))
    elif not math.isfinite(sum(values)):
        # JSON has no such numbers. Python's own spellings are ProtoJSON's, once quoted.
        values = [value if math.isfinite(value) else json.dumps(value) for value in values]
    return values[0] if is_bare else values


def _bytes(value: bytes) -> object:
    text = as_text(value)
    return {_BASE64: b64encode(value).decode()} if text is None else text
