"""The two spellings that name a message's fields: text format and ProtoJSON."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.text import COLOUR_CODE, TextMistake
from wirebook_explorer.layers.base import Likelihood, Spelling
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.json_parser import field_for_key, parse_json
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import to_json
from wirebook_explorer.wire.prototext import UNKNOWN_FIELDS_HEADING, guessed_lines, text_lines
from wirebook_explorer.wire.text.parser import Parsed, parse_text
from wirebook_explorer.wire.text.tokens import DEBUG_MARK, Tokens, string_bytes

_HEAD_CHARACTERS = 2**18
_MOST_TYPES_TRIED = 12

_PREAMBLE = rf"(?:\s+|#.*|{DEBUG_MARK}|{COLOUR_CODE.pattern})*+"
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|#.*""")
_NAMED_START = re.compile(rf"{_PREAMBLE}(?:[A-Za-z_]\w*\s*[:{{<\[]|\[[\w./]+\]\s*[:{{<])")
_NUMBERED_START = re.compile(
    rf"""{_PREAMBLE}[1-9]\d*(?: ?[{{<]|: (?:["'-]|\d[\w.+-]*$|\d\S* \d+[: ]))""", re.M
)
_FIELD_NAME = re.compile(r"(?<![\w.\]])([A-Za-z_]\w*)\s*[:{<]")
_HEADER = re.compile(r"(?:\s*#.*\n)*?\s*#\s*proto-message:\s*\.?([\w.]+)")
_RECORD_HEADING = re.compile(r"^# record \d+$", re.MULTILINE)
_FIRST_KEY = re.compile(r'\s*\{\s*["}]')
_KEY = re.compile(r'"([^"\\\n]*)"\s*:')


class TextFormat(Spelling):
    name = "text"
    reason = "It is protobuf text format."
    names_fields = True

    def recognise(self, head: str) -> Likelihood | None:
        is_all_preamble = "#" in head and re.fullmatch(_PREAMBLE, head)
        if _NUMBERED_START.match(head) or _RECORD_HEADING.match(head) or _HEADER.match(head):
            return Likelihood.LIKELY
        return Likelihood.POSSIBLE if _NAMED_START.match(head) or is_all_preamble else None

    def read(self, text: str, type: Message | None) -> Parsed:
        tokens = Tokens(text[:_HEAD_CHARACTERS])
        if type is None and tokens.kind == "string":
            return _lone_string(text)
        return parse_text(text, type)

    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        """The comments at the top are kept. Any others would be lost, so they are refused."""
        preamble = re.match(_PREAMBLE, like)
        top = like[: preamble.end()] if preamble else ""
        body = like[len(top) :].partition(UNKNOWN_FIELDS_HEADING)[0]
        if any(found[0].startswith("#") for found in _STRING_OR_COMMENT.finditer(body)):
            raise InputError(
                "Writing this text again would lose its comments. Change it in a text editor."
            )
        source = BytesSource(data)
        lines = text_lines(Node.over(source, type)) if type else guessed_lines(source, 0, len(data))
        return top + "\n".join(lines)

    def joined(self, texts: Sequence[str]) -> str:
        return "\n".join(f"# record {index}\n{text}" for index, text in enumerate(texts))

    def types_for(self, text: str, known: Sequence[Message]) -> Sequence[Message | None]:
        names = field_names(text)
        if not names:
            return [None] if _NUMBERED_START.match(text) or _RECORD_HEADING.match(text) else []
        fitting = [type for type in known if _starts_right(type, names[0])]
        return _best_by_names(fitting, names)

    def declared_type(self, text: str) -> str | None:
        header = _HEADER.match(text[:_HEAD_CHARACTERS])
        return header[1] if header else None

    def records(self, text: str) -> list[tuple[int, str]] | None:
        """As `decode` prints a stream."""
        if not _RECORD_HEADING.match(text):
            return None
        records, lines = [], 0
        for record in _RECORD_HEADING.split(text)[1:]:
            records.append((lines, record))
            lines += record.count("\n")
        return records


class ProtoJson(Spelling):
    name = "json"
    reason = "It is ProtoJSON."
    names_fields = True

    def recognise(self, head: str) -> Likelihood | None:
        return Likelihood.LIKELY if _FIRST_KEY.match(head) else None

    def read(self, text: str, type: Message | None) -> Parsed:
        assert type, "JSON is read only with a type"
        return parse_json(text, type)

    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        def refuse(node: Node, code: str, why: str) -> None:
            raise InputError(f"{why} Use text format or binary, which hold everything.")

        if type is None:
            raise InputError("JSON can be written only with a schema.")
        value = to_json(Node.over(BytesSource(data), type), refuse)
        indent = re.match(r"\s*\{\n([ \t]+)", like)
        return json.dumps(
            value, ensure_ascii=False, indent=indent[1] if indent else None if like else 2
        )

    def joined(self, texts: Sequence[str]) -> str:
        return "\n".join("{\n}" if text == "{}" else text for text in texts)

    def types_for(self, text: str, known: Sequence[Message]) -> Sequence[Message | None]:
        keys = _KEY.findall(text[:8192])
        fitting = [type for type in known if keys and field_for_key(type, keys[0])]
        return _best_by_names(fitting, keys)

    def records(self, text: str) -> list[tuple[int, str]] | None:
        """Objects one after another, as grpcurl prints a stream."""
        starts = [match.start() for match in re.finditer(r"(?<=\n\}\n)\{", text)]
        if not starts:
            return None
        records, lines = [], 0
        for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
            records.append((lines, text[start:end]))
            lines += text.count("\n", start, end)
        return records


def field_names(text: str) -> list[str]:
    """The names near the start of what may be text format; none if it starts otherwise."""
    head = text[:_HEAD_CHARACTERS]
    if not _NAMED_START.match(head) and not _RECORD_HEADING.match(head):
        return []
    head = _STRING_OR_COMMENT.sub(" ", COLOUR_CODE.sub("", re.sub(DEBUG_MARK, "", head))).lstrip()
    first = re.match(r"[A-Za-z_]\w*|\[[\w./]+\]", head)
    return [first[0], *_FIELD_NAME.findall(head, first.end(), 8192)] if first else []


def _starts_right(type: Message, name: str) -> bool:
    return name in type.by_key or name.lower() in type.by_key or name in type.reserved_names


def _best_by_names(types: Sequence[Message], names: Sequence[str]) -> list[Message]:
    """Those that have the most of these names, at any depth. Parsing the whole text is costly."""

    def count_known(type: Message) -> int:
        members = [member for inner in type.reached() for member in inner.by_key.values()]
        own = {member.key for member in members} | {member.json_name for member in members}
        return sum(name in own for name in names)

    counts = {type: count_known(type) for type in types}
    most = max(counts.values(), default=0)
    return [type for type in types if counts[type] == most][:_MOST_TYPES_TRIED]


def _lone_string(text: str) -> Parsed:
    """How `decode` prints a record that is not protobuf."""
    tokens = Tokens(text)
    try:
        data = string_bytes(tokens.take())
        if tokens.kind != "end":
            raise ValueError("something follows its string")
    except ValueError as error:
        return Parsed(mistakes=[TextMistake.at(text, 0, f"The record cannot be read: {error}.")])
    return Parsed(data)
