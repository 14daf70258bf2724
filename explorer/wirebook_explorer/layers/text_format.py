"""Protobuf text format, read by the official library, and read on past a mistake."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from wirebook_explorer.core.limits import TEXT_MISTAKES
from wirebook_explorer.layers.text import COLOUR_CODE, CONTROL, HOLE, TextError, first_hole
from wirebook_explorer.schema.model import Message, Schema

if TYPE_CHECKING:
    from google.protobuf.descriptor_pool import DescriptorPool
    from google.protobuf.message import Message as OfficialMessage

_LOOKALIKES = {
    **dict.fromkeys("“”„‘’«»", "a typographic quote; use a straight quote"),
    **dict.fromkeys("−–—", "a typographic dash; use a hyphen"),
}
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|#.*""")
_FIELD_NAME = re.compile(r"(?<![\w.\]])([A-Za-z_]\w*)\s*[:{<]")
_FIRST_FIELD = re.compile(r"\s*(?:([A-Za-z_]\w*)\s*[:{<\[]|(\[[\w./]+\])\s*[:{<])")
_OUTERMOST_MESSAGE = re.compile(r"^[A-Za-z_]\w*[ \t]*:?[ \t]*[{<]", re.MULTILINE)
_INDENTED = re.compile(r"\n[ \t]+\w")
_HEAD = 2**18


class Encoded(NamedTuple):
    data: bytes
    """What could be read."""
    mistakes: list[TextError]


def field_names(text: str) -> list[str]:
    """The names near the start of what may be text format; none if it starts otherwise."""
    head = _STRING_OR_COMMENT.sub(" ", text[:_HEAD]).lstrip()[:8192]
    first = _FIRST_FIELD.match(head)
    return [first[1] or first[2], *_FIELD_NAME.findall(head, first.end())] if first else []


def names_despite_damage(text: str) -> list[str]:
    """The same, for text whose start is damaged: from the first message that is whole."""
    head = HOLE.sub(" ", COLOUR_CODE.sub("", text[:_HEAD]))
    if names := field_names(head):
        return names
    start = _resumption(head, 0) if _INDENTED.search(head) else None
    return field_names(head[start:]) if start else []


def encode(text: str, type: Message) -> Encoded:
    """Text format as wire bytes. Indented text resumes after a mistake, at the left margin."""
    pieces, mistakes, rest = [], list[TextError](), text
    is_indented = _INDENTED.search(text, 0, _HEAD)
    while True:
        piece, stop = _encode_up_to_a_stop(rest, type)
        pieces.append(piece.data)
        mistakes += piece.mistakes
        if stop is None:
            break
        may_resume = is_indented and stop.line and len(mistakes) + 1 < TEXT_MISTAKES
        start = may_resume and _resumption(text, _end_of_line(text, stop.line or 0))
        if not start:
            mistakes.append(stop)
            break
        passed = text.count("\n", 0, start)
        why = f"{stop.message} Reading resumes at line {passed + 1:,}."
        mistakes.append(replace(stop, message=why))
        rest = "\n" * passed + text[start:]  # The blank lines keep the parser's line numbers right.
    return Encoded(b"".join(pieces), mistakes)


def _resumption(text: str, start: int) -> int | None:
    match = _OUTERMOST_MESSAGE.search(text, start)
    return match.start() if match else None


def _end_of_line(text: str, line: int) -> int:
    *before, after = text.split("\n", line)
    return len(text) - len(after) * (len(before) == line)


def _encode_up_to_a_stop(text: str, type: Message) -> tuple[Encoded, TextError | None]:
    """An unknown field is a mistake that can be passed over. Any other is a stop."""
    text, hole = first_hole(text)
    message, stop, is_unknown = _parse(text, type, allow_unknown_field=False)
    passed = [stop] if stop and is_unknown else []
    if passed:
        message, stop, _ = _parse(text, type, allow_unknown_field=True)
    if hole and (stop is None or (stop.line or 0) > text.rstrip().count("\n")):
        stop = hole  # Text that ends at a hole is bound to be unfinished.
    try:
        return Encoded(message.SerializePartialToString(deterministic=True), passed), stop
    except Exception as error:  # Each protobuf runtime has its own error for depth and size.
        return Encoded(b"", passed), stop or TextError(f"The text cannot be encoded: {error}.")


def _parse(
    text: str, type: Message, *, allow_unknown_field: bool
) -> tuple[OfficialMessage, TextError | None, bool]:
    """What was read, any mistake that ended it, and whether that is an unknown field."""
    from google.protobuf import text_format

    pool, make = _pool(type.schema), message_class(type.schema, type.full_name)
    message = make()
    try:
        text_format.Parse(
            text, message, descriptor_pool=pool, allow_unknown_field=allow_unknown_field
        )
    except RecursionError:
        return make(), TextError("The text nests its messages too deeply to read."), False
    except text_format.ParseError as error:
        return message, _explain(text, error), "has no field named" in str(error)
    except (ValueError, TypeError) as error:
        return message, TextError(f"The text cannot be read: {error}."), False
    return message, None, False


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
        if COLOUR_CODE.match(bare, index):
            why = "A terminal's colour code stands here. Save the output with colour turned off."
            return TextError(why, line, index + 1)
        if CONTROL.match(character):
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
