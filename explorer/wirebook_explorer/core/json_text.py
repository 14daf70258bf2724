"""JSON for files that people will print."""

from __future__ import annotations

import json
import math
import re
from binascii import b2a_base64
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

_UNSAFE_IN_A_TERMINAL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_Encoder = partial(
    json.JSONEncoder, ensure_ascii=False, separators=(",", ":"), check_circular=False
)
_encode = _Encoder().encode
_PLACEHOLDER = "\ud800"
"""Half of a surrogate pair, which no decoded text contains."""


class LazyList:
    """A list that is made a batch at a time while it is printed. It can be read only once."""

    def __init__(self, batches: Iterator[list[Any]]) -> None:
        batches = filter(None, batches)
        first = next(batches, None)
        self._is_empty = first is None
        self.batches = chain([first] if first else [], batches)

    def __bool__(self) -> bool:
        return not self._is_empty

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.batches)


def json_scalar(value: Any) -> Any:
    """Bytes and non-finite numbers, which JSON lacks, as ProtoJSON spells them."""
    if isinstance(value, bytes):
        return b2a_base64(value, newline=False).decode()
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


def json_text(value: Any) -> str:
    """On one line, with an escape for each character that could steer a terminal."""
    return _made_safe(_encode(value))


def json_text_lines(values: list[Any]) -> str:
    """`json_text` of each value, and a newline after it. One call to the encoder does them all."""
    parted = [part for value in values for part in (value, _PLACEHOLDER)]
    text = _encode([*parted, None])[1 : -len("null]")]
    return _made_safe(text.replace(f',"{_PLACEHOLDER}",', "\n"))


def json_pieces(value: Any) -> Iterator[str]:
    """`json_text` a piece at a time, for a value that may have a `LazyList` at any depth."""
    return _pieces(value, slice(None))


def _pieces(value: Any, kept: slice) -> Iterator[str]:
    lazy_lists: list[LazyList] = []

    def set_aside(lazy_list: LazyList) -> str:
        lazy_lists.append(lazy_list)
        return _PLACEHOLDER

    text = _made_safe(_Encoder(default=set_aside).encode(value)[kept])
    first, *after_each = text.split(f'"{_PLACEHOLDER}"')
    yield first
    for lazy_list, after in zip(lazy_lists, after_each, strict=True):
        yield "["
        for index, batch in enumerate(lazy_list.batches):
            if index:
                yield ","
            yield from _pieces(batch, slice(1, -1))  # Without the batch's own brackets.
        yield f"]{after}"


def _made_safe(text: str) -> str:
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE_IN_A_TERMINAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
