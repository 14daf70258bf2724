"""Files that are text: their character encoding, and where in them something is wrong."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
HOLE = re.compile(r"\0\0\0\0\0\0\0\0+")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
_TEXT_BEFORE_HOLE = 8
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
_CORRUPT = re.compile(f"{CONTROL.pattern}|\ufffd")
_SOUND_START = 32


@dataclass(frozen=True, slots=True)
class TextError:
    message: str
    line: int | None = None
    column: int | None = None
    code: str | None = None
    """The problem's code, where it is not the usual one for its layer."""

    @classmethod
    def at(cls, text: str, index: int, message: str) -> TextError:
        return cls(message, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))


def text_encoding(head: bytes) -> str | None:
    """The encoding of a file that starts like this, or None if it is not text."""
    encoding = _likeliest_encoding(head)
    text = head.decode(encoding, "replace")[:-1] or head.decode(encoding, "replace")
    is_text = not CONTROL.search(text) and text.count("\ufffd") * 8 <= len(text)
    return encoding if is_text else None


def encoding_despite_damage(head: bytes, is_familiar: Callable[[str], bool]) -> str | None:
    """The same, for text with a hole, or for familiar text with a few corrupt bytes in it."""
    encoding = _likeliest_encoding(head)
    text = COLOUR_CODE.sub("", head.decode(encoding, "replace").lstrip("\ufeff"))
    text = HOLE.sub("", text).removesuffix("\ufffd")
    corrupt = len(_CORRUPT.findall(text))
    # A message that holds a long text has its tag and length first, and those are not text.
    starts_as_binary = "\ufffd" in text and _CORRUPT.search(text, 0, _SOUND_START)
    if starts_as_binary or corrupt * 50 > len(text):
        return None
    has_hole = not corrupt and head.find(bytes(8)) >= _TEXT_BEFORE_HOLE
    return encoding if has_hole or is_familiar(text) else None


def _likeliest_encoding(head: bytes) -> str:
    encoding = marked_encoding(head) or "utf-8"
    if encoding == "utf-8" and len(head) >= 8:
        for name, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
            if high_bytes.count(0) > 0.9 * len(high_bytes) and b"\0\0" not in head:
                encoding = name
    return encoding


def marked_encoding(head: bytes) -> str | None:
    """What a byte-order mark says. Decoding leaves the mark in, as U+FEFF."""
    return next((name for bom, name in _BOMS if head.startswith(bom)), None)


def first_hole(text: str) -> tuple[str, TextError | None]:
    """The text up to its first run of zeros, and that as a problem."""
    if not (hole := HOLE.search(text)):
        return text, None
    why = (
        "Zero bytes stand in the text here: a write or a download left a hole. Fetch or save the "
        "file again."
    )
    return text[: hole.start()], replace(TextError.at(text, hole.start(), why), code="zero-filled")


def decode(data: bytes, encoding: str) -> tuple[str, TextError | None]:
    """The text with plain newlines, and a note if some bytes had to be guessed at."""
    try:
        text, note = data.decode(encoding), None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace").lstrip("\ufeff")
        if encoding == "utf-8":
            text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
            why = "This text is not UTF-8, so it was read as Windows-1252. Save it as UTF-8."
        else:
            text, why = data.decode(encoding, "replace"), f"This text is not valid {encoding}."
        note = TextError.at(before, len(before), why)
    # Joining two files leaves a BOM at the start of a line, and DOS ends a file with Ctrl-Z.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a"), note
