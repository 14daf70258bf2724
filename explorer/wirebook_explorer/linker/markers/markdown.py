"""Pieces of Markdown, for the modules that translate other markup into it."""

from __future__ import annotations

import re
from collections.abc import Callable

_FENCED = re.compile(r"(?ms)(^[ >]*(?:```|~~~).*?^[ >]*(?:```|~~~) *$)")


def outside_fences(text: str, change: Callable[[str], str]) -> str:
    """`text` with `change` applied to all but its fenced code."""
    pieces = _FENCED.split(text)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


def fence(code: str, language: str = "") -> str:
    return "\n".join([f"```{language}", code.strip("\n"), "```"])


def alert(kind: str, text: str) -> str:
    """A quote with a label, as GitHub writes it. `kind` is a word such as `note` or `warning`."""
    label = {"attention": "important", "danger": "caution", "hint": "tip"}.get(kind, kind)
    lines = [f"[!{label.upper()}]", *text.strip().split("\n")]
    return "\n".join(f"> {line}".rstrip() for line in lines)
