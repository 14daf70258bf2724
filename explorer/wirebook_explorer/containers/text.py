"""Files that are text: their character encoding, and protobuf text format."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from wirebook_explorer.schema import Message, Schema

if TYPE_CHECKING:
    from google.protobuf.descriptor_pool import DescriptorPool
    from google.protobuf.message import Message as OfficialMessage

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_HOLE = re.compile(r"\0\0\0\0\0\0\0\0+")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
_DAMAGE = (
    (
        "zero-filled",
        _HOLE,
        "Zero bytes stand in the text here, and nothing after them is read: a write or a download "
        "left a hole. Fetch or save the file again.",
    ),
    (
        "bad-text",
        _COLOUR_CODE,
        "A terminal's colour code stands in the text here, and nothing after it is read. Save the "
        "output again with colour turned off.",
    ),
)
_TEXT_BEFORE_HOLE = 8
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
_LOOKALIKES = {
    **dict.fromkeys("“”„‘’«»", "a typographic quote; use a straight quote"),
    **dict.fromkeys("−–—", "a typographic dash; use a hyphen"),
}
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|#.*""")
_FIELD_NAME = re.compile(r"(?<![\w.\]])([A-Za-z_]\w*)\s*[:{<]")
_FIRST_FIELD = re.compile(r"\s*(?:([A-Za-z_]\w*)\s*[:{<\[]|(\[[\w./]+\])\s*[:{<])")


@dataclass(frozen=True, slots=True)
class TextError:
    message: str
    line: int | None = None
    column: int | None = None

    @classmethod
    def at(cls, text: str, index: int, message: str) -> TextError:
        return cls(message, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))


def text_encoding(head: bytes) -> str | None:
    """The encoding of a file that starts like this, or None if it is not text."""
    encoding = marked_encoding(head) or "utf-8"
    if encoding == "utf-8" and len(head) >= 8:
        for name, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
            if high_bytes.count(0) > 0.9 * len(high_bytes) and b"\0\0" not in head:
                encoding = name
    text = head.decode(encoding, "replace")[:-1] or head.decode(encoding, "replace")
    is_text = not _CONTROL.search(text) and text.count("\ufffd") * 8 <= len(text)
    return encoding if is_text else None


def encoding_despite_damage(head: bytes) -> str | None:
    """The same, for text with a hole, or text format with a few control characters in it."""
    encoding = marked_encoding(head) or "utf-8"
    text = _COLOUR_CODE.sub("", head.decode(encoding, "replace").lstrip("\ufeff"))
    rest, controls = _CONTROL.subn("", _HOLE.sub("", text))
    if "\ufffd" in rest[:-1] or controls * 50 > len(rest):
        return None
    has_hole = not controls and head.find(bytes(8)) >= _TEXT_BEFORE_HOLE
    return encoding if has_hole or len(field_names(rest)) >= 3 else None


def marked_encoding(head: bytes) -> str | None:
    """What a byte-order mark says. Decoding leaves the mark in, as U+FEFF."""
    return next((name for bom, name in _BOMS if head.startswith(bom)), None)


def before_damage(text: str) -> tuple[str, tuple[str, TextError] | None]:
    """The text up to its first hole or colour code, with that problem's code and place."""
    found = [
        (m.start(), code, why) for code, pattern, why in _DAMAGE if (m := pattern.search(text))
    ]
    if not found:
        return text, None
    index, code, why = min(found)
    return text[:index], (code, TextError.at(text, index, why))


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


def field_names(text: str) -> list[str]:
    """The names near the start of what may be text format; none if it starts otherwise."""
    head = _STRING_OR_COMMENT.sub(" ", text[: 2**18]).lstrip()[:8192]
    first = _FIRST_FIELD.match(head)
    return [first[1] or first[2], *_FIELD_NAME.findall(head, first.end())] if first else []


def encode(text: str, type: Message) -> tuple[bytes, TextError | None]:
    """Text format as wire bytes. After a mistake, the bytes hold what could be read."""
    from google.protobuf import text_format

    pool, make = _pool(type.schema), message_class(type.schema, type.full_name)
    message, mistake = make(), None
    try:
        try:
            text_format.Parse(text, message, descriptor_pool=pool)
        except text_format.ParseError as error:
            mistake = _explain(text, error)
            if "has no field named" in str(error):
                message = make()
                text_format.Parse(text, message, descriptor_pool=pool, allow_unknown_field=True)
    except RecursionError:
        return b"", TextError("The text nests its messages too deeply to read.")
    except (text_format.ParseError, ValueError, TypeError) as error:
        mistake = mistake or TextError(f"The text cannot be read: {error}.")
    try:
        return message.SerializePartialToString(deterministic=True), mistake
    except Exception as error:  # Each protobuf runtime has its own error for depth and size.
        return b"", mistake or TextError(f"The text cannot be encoded: {error}.")


def message_class(schema: Schema, full_name: str) -> type[OfficialMessage]:
    """The official library's class for a message, from a pool private to these schemas."""
    from google.protobuf import message_factory

    return message_factory.GetMessageClass(_pool(schema).FindMessageTypeByName(full_name))


@lru_cache(maxsize=4)
def _pool(schema: Schema) -> DescriptorPool:
    from google.protobuf import descriptor_pb2, descriptor_pool

    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(schema.descriptors).file:
        pool.AddSerializedFile(file.SerializeToString())
    return pool


def _explain(text: str, error: Any) -> TextError:
    line, column = error.GetLine(), error.GetColumn()
    lines = text.split("\n")
    content = lines[line - 1] if line and line <= len(lines) else ""
    bare = _STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]), content)
    for index, character in enumerate(bare):
        if _CONTROL.match(character):
            why = f"U+{ord(character):04X} is a control character, so the text is corrupt here."
            return TextError(why, line, index + 1)
        if character in _LOOKALIKES:
            why = f"{character} (U+{ord(character):04X}) is {_LOOKALIKES[character]}."
            return TextError(
                f"{why} A word processor or chat program puts them in.", line, index + 1
            )
    reason = re.sub(r"^\d+:\d+ : ", "", str(error)).removeprefix(f"'{content}': ")
    reason = reason[:200].rstrip(".")
    bare_text = _STRING_OR_COMMENT.sub("", text)
    unclosed = bare_text.count("{") - bare_text.count("}")
    if unclosed > 0 and not "".join(lines[line or 0 :]).strip():
        reason += f". The text ends with {unclosed} unclosed {{: it is truncated, or lacks a }}"
    return TextError(f"The text format cannot be read: {reason}.", line, column)
