"""Bytes spelt as text: hex, base64, string literals and lists of numbers, as people copy them."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.core.limits import MAX_REPEATED_BYTES
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.layers.text import TextError

_HEX_FILLER = re.compile(r"""0[xX]|\\x|[\s,:;|%"'`()\[\]{}<>-]""")
_HEX_STRAY = re.compile(r"""(?!(?<=[0\\])[xX]|\\x)[^0-9a-fA-F\s,:;|%"'`()\[\]{}<>-]""")
_SHORT_HEX = re.compile(r"\b0[xX]([0-9a-fA-F])\b")
_C_ARRAY = re.compile(r"[\w\s*\[\]]+=\s*\{([^}]*)")
_DUMP_LINE = re.compile(r"\s*(?:0x)?([0-9a-fA-F]{4,16})(?::\s*|\s+|$)(.*)")
_DUMP_BYTES = re.compile(r"(?:(?:[0-9a-fA-F]{2})+(?:[ -]{1,2}|$))*")
_BASE64_WRAPPING = re.compile(
    r"""\A\s*(?:data:[^,]*;base64,|b?["'])|["'],?\s*\Z|-----[A-Z ]+-----"""
)
_BASE64_STRAY = re.compile(r"[^A-Za-z0-9+/_=\s-]")
_BYTE = r"(?:25[0-5]|2[0-4]\d|1?\d?\d|-(?:12[0-8]|1[01]\d|\d?\d))"
_DECIMALS = re.compile(rf"\s*\[(?:[\s,]*+{_BYTE}(?=[\s,\]]))++[\s,]*")
_FEWEST_IN_A_BROKEN_LIST = 16
_OPENING = re.compile(r"[0-9a-fA-F][0-9a-fA-F\s:,xX]{31}|[A-Za-z0-9+/_-]{40}")
_ESCAPE = r"""\\(?:x[0-9a-fA-F]{2}|[0-3][0-7]{0,2}|[abfnrtv\\'"])"""
_LITERAL = re.compile(rf"""\s*((?:bytearray\()?b)?(["'])((?:(?!\2|\\)[\t -~]|{_ESCAPE})*+)""")


class Unarmoured(NamedTuple):
    layer: str
    data: bytes
    mistake: TextError | None = None
    """Where decoding stopped; `data` is what came before."""


def readings(text: str) -> Iterator[Unarmoured]:
    """Each way that the text may spell bytes. Most words are valid base64, so check the result."""
    for read in (_hex_dump, _literal, _decimal, _hex, _base64):
        if (reading := read(text)) and reading.data:
            yield reading


def starts_spelt(text: str) -> bool:
    """Whether it opens as one of these spellings does, and prose or a message does not."""
    return bool(_OPENING.match(text) or _literal(text) or _decimal(text))


def _hex(text: str) -> Unarmoured | None:
    if array := _C_ARRAY.match(text):
        text = re.sub(r".", " ", text[: array.start(1)]) + array[1]  # Columns stay where they are.
    stray = _HEX_STRAY.search(text)
    if stray and len(_HEX_STRAY.findall(text[:4096])) * 16 > min(len(text), 4096):
        return None
    readable = text[: stray.start()] if stray else text
    digits = _HEX_FILLER.sub("", _SHORT_HEX.sub(r"0\1", readable))
    mistake = None
    if stray:
        why = f"{stray[0]!r} is not a hex digit. The bytes before it are shown."
        mistake = TextError.at(text, stray.start(), why)
    elif len(digits) % 2:
        why = "The hex has an odd number of digits: it is truncated, or one is missing."
        mistake = TextError.at(text, len(text.rstrip()) - 1, why)
    return Unarmoured("hex", bytes.fromhex(digits[: len(digits) & ~1]), mistake)


def _hex_dump(text: str) -> Unarmoured | None:
    """`xxd`, `hexdump -C`, `od -tx1` and their kin: an offset, bytes, and perhaps characters."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    first = _DUMP_LINE.match(lines[0][1]) if lines else None
    if not first or int(first[1], 16) or not (row := _dump_row(first[2])):
        return None
    second = _DUMP_LINE.match(lines[1][1]) if len(lines) > 1 else None
    radix = 8 if second and len(first[1]) == 7 and second[1].endswith("20") else 16
    data, repeats, previous = bytearray(), False, -1
    for number, line in lines:
        if line.strip() == "*":
            repeats = True
            continue
        match = _DUMP_LINE.match(line)
        offset = _offset(match[1], radix) if match else -1
        if repeats and offset > MAX_REPEATED_BYTES:
            why = f"The dump's repeated lines pass the limit of {byte_size(MAX_REPEATED_BYTES)}."
            return Unarmoured("hex", bytes(data), TextError(why, number, 1, "limit"))
        if repeats and row:
            data += row * ((offset - len(data)) // len(row))
        if not (match and previous < offset <= len(data) <= offset + 16):
            if previous <= 0:
                return None
            why = (
                f"The dump has {len(data):,} bytes so far, and this line does not follow on: it or "
                "the one above is damaged, or some are missing. The bytes before it are shown."
            )
            return Unarmoured("hex", bytes(data), TextError(why, number, 1))
        # The offset trims any characters from the line before that happened to look like hex.
        data[offset:] = row = _dump_row(match[2])
        repeats, previous = False, offset
    return Unarmoured("hex", bytes(data))


def _offset(digits: str, radix: int) -> int:
    return -1 if radix == 8 and digits.strip("01234567") else int(digits, radix)


def _dump_row(text: str) -> bytes:
    # Grouped dumps set their characters off by two spaces; the others have that gap mid-row.
    if not re.match(r"[0-9a-fA-F]{2}\b", text):
        text = text.partition("  ")[0]
    match = _DUMP_BYTES.match(text)
    return bytes.fromhex(match[0].replace("-", " ")) if match else b""


def _literal(text: str) -> Unarmoured | None:
    """What Python prints for bytes. A bare string that breaks off may be hex or base64 instead."""
    match = _LITERAL.match(text)
    if not match or "\\" not in match[3]:
        return None
    mistake = _unclosed(text, match.end(), match[2], "string")
    if mistake and not match[1]:
        return None
    data = match[3].encode().decode("unicode_escape").encode("latin-1")
    return Unarmoured("escaped", data, mistake)


def _decimal(text: str) -> Unarmoured | None:
    """What Go, Rust and Java print for bytes, Java's with signs. Two digits each may be hex."""
    match = _DECIMALS.match(text)
    words = re.findall(r"-?\d+", match[0]) if match else []
    if not match or all(len(word) == 2 for word in words):
        return None
    mistake = _unclosed(text, match.end(), "]", "list")
    if mistake and len(words) < _FEWEST_IN_A_BROKEN_LIST:
        return None
    return Unarmoured("decimal", bytes(int(word) % 256 for word in words), mistake)


def _unclosed(text: str, end: int, closing: str, what: str) -> TextError | None:
    if text[end:].rstrip().removesuffix(")") == closing:
        return None
    why = (
        f"The {what} should go on here, or end with {closing} and nothing more: it is truncated or "
        "damaged. The bytes before are shown."
    )
    return TextError.at(text, end, why)


def _base64(text: str) -> Unarmoured | None:
    text = _BASE64_WRAPPING.sub(lambda match: " " * len(match[0]), text)
    text = text.replace("\\n", "  ").replace("\\/", " /")  # as inside a JSON string
    words = text[:4096].split()
    if not words or sum(map(len, words)) < 3 * len(words):
        return None
    stray, mistake = _BASE64_STRAY.search(text), None
    if stray:
        if len(_BASE64_STRAY.findall(text[:4096])) * 32 > min(len(text), 4096):
            return None
        why = f"{stray[0]!r} does not belong in base64. The bytes before it are shown."
        text, mistake = text[: stray.start()], TextError.at(text, stray.start(), why)
    data = bytearray()
    # Padding in the middle means that separately encoded pieces were joined.
    for piece in "".join(text.split()).replace("-", "+").replace("_", "/").split("="):
        if len(piece) % 4 == 1:
            why = "The base64 has a character too many or too few: it may be truncated."
            piece, mistake = piece[:-1], mistake or TextError.at(text, len(text.rstrip()) - 1, why)
        data += binascii.a2b_base64(piece + "=" * (-len(piece) % 4))
    return Unarmoured("base64", bytes(data), mistake)
