"""The output of `xxd`, `hexdump`, `od` and their kin: on each line an offset, then bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.core.limits import MAX_REPEATED_BYTES
from wirebook_explorer.core.text import TextMistake
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.wire.text.parser import Parsed

_LINE = re.compile(r"\s*(?:0x)?([0-9a-fA-F]{4,16})(:\s*|\s+|$)(.*)")
_GROUPS = re.compile(r"(?:(?:[0-9a-fA-F]{2})+(?:[ -]{1,2}|$))*")
_WORDS = re.compile(r"(?:[0-9a-fA-F]{4,16}(?: +|$))+")
_OCTAL_WORD_DIGITS = 6
_LONGEST_OVERLAP = 16
"""The characters at the end of a line may look like so many more bytes."""


class _Line(NamedTuple):
    offset: str
    has_colon: bool
    row: bytes


def is_dump(head: str) -> bool:
    """Hex in groups has no offsets, though its first group looks like one."""
    lines = [_parsed(line) for _, line in _numbered(head) if line.strip() != "*"][:2]
    if not lines or not lines[0] or not lines[0].row:
        return False
    first, second = lines[0], lines[-1] if len(lines) > 1 else None
    if first.has_colon or (second and _radix(first, second)):
        return True
    first_group = head.split()[1]
    is_set_apart = len(first.offset) != len(first_group)
    return is_set_apart and (len(first.offset) >= 6 or not int(first.offset, 16))


def read_dump(text: str) -> Parsed:
    """The dump may start at any offset."""
    lines = list(_numbered(text))
    first, second = _parsed(lines[0][1]), _parsed(lines[1][1]) if len(lines) > 1 else None
    assert first, "the text is known to start as a dump"
    radix = (second and _radix(first, second)) or _usual_radix(text, first)
    base = _offset(first, radix)
    data, row, repeats, previous = bytearray(), b"", False, -1
    for number, content in lines:
        if content.strip() == "*":
            repeats = True
            continue
        line = _parsed(content)
        offset = _offset(line, radix) - base if line else -1
        if repeats and offset > MAX_REPEATED_BYTES:
            why = f"The dump's repeated lines pass the limit of {byte_size(MAX_REPEATED_BYTES)}."
            return Parsed(bytes(data), [TextMistake(why, number, 1, "limit")])
        if repeats and row:
            data += row * ((offset - len(data)) // len(row))
        if not (line and previous < offset <= len(data) <= offset + _LONGEST_OVERLAP):
            why = (
                f"The dump has {len(data):,} bytes so far, and this line does not follow on: it or "
                "the one above is damaged, or some are missing. The bytes before it are shown."
            )
            return Parsed(bytes(data), [TextMistake(why, number, 1)])
        # The offset trims the line before: of characters that looked like hex, or of padding.
        data[offset:] = row = line.row
        repeats, previous = False, offset
    return Parsed(bytes(data))


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _parsed(line: str) -> _Line | None:
    match = _LINE.match(line)
    if not match:
        return None
    has_colon, rest = ":" in match[2], match[3].rstrip()
    if not has_colon and _WORDS.fullmatch(rest):
        return _Line(match[1], False, b"".join(map(_word, rest.split())))
    # Grouped dumps set their characters off by two spaces; the others have that gap mid-row.
    if not re.match(r"[0-9a-fA-F]{2}\b", rest):
        rest = rest.partition("  ")[0]
    groups = _GROUPS.match(rest)
    return _Line(match[1], has_colon, bytes.fromhex(groups[0].replace("-", " ")) if groups else b"")


def _word(digits: str) -> bytes:
    """Plain `hexdump` and `od` print numbers, not bytes, so each one's low byte comes last."""
    if len(digits) == _OCTAL_WORD_DIGITS and not digits.strip("01234567"):
        return (int(digits, 8) % 2**16).to_bytes(2, "little")
    return int(digits, 16).to_bytes((len(digits) + 1) // 2, "little")


def _radix(first: _Line, second: _Line) -> int | None:
    """That in which the second line's offset follows on from the first line, if any does."""
    for slack in (0, 1):
        for radix in (16, 8, 10):
            start, end = _offset(first, radix), _offset(second, radix)
            if start >= 0 and end - start == len(first.row) - slack:
                return radix
    return None


def _usual_radix(text: str, first: _Line) -> int:
    """Where the second line does not say: `od` prints seven octal digits, and 16 bytes a line."""
    lines = filter(None, (_parsed(line) for _, line in _numbered(text[: 2**16])))
    offsets = [line.offset for line in lines]
    is_octal = len(first.offset) == 7 and not "".join(offsets).strip("01234567")
    steps_by_16 = all(offset[-2] in "0246" for offset in offsets[:-1])
    return 8 if is_octal and steps_by_16 and any(o.endswith("20") for o in offsets) else 16


def _offset(line: _Line, radix: int) -> int:
    try:
        return int(line.offset, radix)
    except ValueError:
        return -1
