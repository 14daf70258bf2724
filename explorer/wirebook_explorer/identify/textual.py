"""Which message a file in text format holds, judged by its field names."""

from __future__ import annotations

from collections.abc import Iterable

from wirebook_explorer.core.problems import Problem, Severity
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.identify.binary import Judge
from wirebook_explorer.identify.files import File
from wirebook_explorer.identify.probe import Probe
from wirebook_explorer.identify.verdict import Verdict, weigh_formats
from wirebook_explorer.layers import text_format
from wirebook_explorer.layers.text import CONTROL, TextError
from wirebook_explorer.schema.model import Message

_SHARE_OF_NAMES_KNOWN = 0.7
_MOST_TYPES_TRIED = 12
_NAMES_TO_RESEMBLE = 3


def as_text_format(judge: Judge, text: str, name: str) -> File | None:
    names = text_format.names_despite_damage(text)
    if not names:
        return None
    shares = {t: _share_known(t, names) for t in _root_types(judge) if names[0] in _names_in(t)}
    best = max(shares.values(), default=0)
    if judge.choice and (judge.choice.format or judge.choice.message):
        types = list(shares) or _root_types(judge)[:1]
    else:
        types = [t for t, share in shares.items() if share == best >= _SHARE_OF_NAMES_KNOWN]
    attempts = {type: text_format.encode(text, type) for type in types[:_MOST_TYPES_TRIED]}
    if not attempts:
        return None
    whole = [type for type, attempt in attempts.items() if not attempt.mistakes]
    type = whole[0] if whole else max(attempts, key=lambda t: attempts[t].mistakes[0].line or 0)
    source = BytesSource(attempts[type].data, name, "text")
    file = judge.file(source, _verdict(judge, source, type, whole[1:]))
    file.found.extend(text_problem(name, "bad-text", one) for one in attempts[type].mistakes)
    return file


def resembles_text_format(text: str) -> bool:
    return len(text_format.names_despite_damage(CONTROL.sub("", text))) >= _NAMES_TO_RESEMBLE


def text_problem(name: str, code: str, error: TextError, severity: Severity = "error") -> Problem:
    return Problem(
        severity,
        error.code or code,
        error.message,
        name or None,
        line=error.line,
        column=error.column,
    )


def _verdict(judge: Judge, source: BytesSource, type: Message, others: list[Message]) -> Verdict:
    """Field names are far better evidence than wire types, so no rule can overturn them."""
    ranges = [(0, source.size)]
    if judge.choice and (judge.choice.format or judge.choice.message):
        return judge.weigh(source, ranges)
    formats = judge.formats("message")
    own = [format for format in formats if type.full_name in format.messages]
    if len(own) > 1:
        own = [weigh_formats(judge.schema, own, source, ranges, judge.check).format or own[0]]
    names = [other.full_name for other in others]
    rivals = [f.id for f in formats if f not in own and set(names) & set(f.messages)]
    return Verdict(
        own[0] if own else None,
        Probe(source, type).run(ranges),
        rivals if judge.schema.formats else names,
        [f"It is protobuf text format, and its field names are those of {type.full_name}."],
    )


def _root_types(judge: Judge) -> list[Message]:
    schema, choice = judge.schema, judge.choice
    if choice and choice.message:
        return [choice.message]
    formats = [choice.format] if choice and choice.format else judge.formats("message")
    if not schema.formats:
        messages = (message for message in schema.messages.values() if not message.map_entry)
        return sorted(messages, key=lambda m: (schema.files[m.file].is_dependency, len(m.fields)))
    return [schema.messages[name] for name in dict.fromkeys(n for f in formats for n in f.messages)]


def _names_in(message: Message) -> Iterable[str]:
    groups = (f.element_label for f in message.fields if f.kind == "group")
    return {*message.by_key, *groups}


def _share_known(root: Message, names: list[str]) -> float:
    known = {name for message in root.reached() for name in _names_in(message)}
    return sum(name in known for name in names) / len(names)
