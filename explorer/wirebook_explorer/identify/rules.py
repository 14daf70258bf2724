"""A format's rules: enforcing one, and listing them all for its page."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias

from wirebook_explorer.core.limits import PROBE_FIELDS, PROBE_STRING_BYTES
from wirebook_explorer.core.wording import listed
from wirebook_explorer.schema.formats import Format, Rule
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import string_value

Check: TypeAlias = Callable[[str, Node], bool]
"""Runs the lens's check of that name."""

SOUND_FIELDS_PER_FAULT = 12
KNOWN_FIELDS_PER_UNKNOWN = 3

_CONTAINER_RULES = {
    "tfrecord": "the file starts with a record length and its masked CRC-32C, perhaps inside GZIP "
    "or ZLIB; the rules below apply to its first records",
    "bundle": "the file ends with the magic number of a sorted table's footer",
}


def holds(rule: Rule, node: Node, check: Check, *, whole: bool) -> bool:
    """Unless the message was read `whole`, what is absent from it counts for nothing."""
    names = rule.names
    first = names[0]
    match rule.kind:
        case "required":
            return not whole or any(map(node.has, names))
        case "pattern":
            texts = [string_value(blob.read(0, PROBE_STRING_BYTES)) for blob in node.blobs(first)]
            if whole and not texts and not node.type.by_key[first].repeated:
                texts = [""]
            return all(re.fullmatch(rule.pattern, text) for text in texts)
        case "range":
            low, high = rule.minimum, rule.maximum
            numbers = _numbers(node, first)
            return all((low is None or n >= low) and (high is None or n <= high) for n in numbers)
        case "listed":
            field = node.type.by_key[first]
            enum = field.enum or field.held_enum
            return enum is not None and all(n in enum.names for n in _numbers(node, first))
        case "selects":
            chosen = rule.choices.get(node.enum_name(first), "").rpartition(".")[2]
            return not any(node.has(name) for name in names[1:] if name != chosen)
        case "same_count":
            return not whole or len(node[first]) == sum(len(node[name]) for name in names[1:])
    return not whole or check(rule.check, node)


def _numbers(node: Node, name: str) -> list[float]:
    field = node.type.by_key[name]
    return [number for span in node.spans(name) for number in node.values_in(field, span)]


def describe_rules(schema: Schema, format: Format) -> list[tuple[str, str]]:
    """What is checked and what must hold, as Markdown, for everything the probe enforces."""
    rows = []
    if format.container in _CONTAINER_RULES:
        rows.append(("Framing", _CONTAINER_RULES[format.container]))
    if format.container == "bundle":
        return rows
    for name in format.messages:
        message = schema.messages[name]
        subject = "Top level" if len(format.messages) == 1 else f"Top level, as `{message.name}`"
        fields = _ranges(sorted(message.by_number))
        rows.append((subject, f"{fields} with the right wire type"))
    rows += [(f"`{rule.subject}`", rule.sentence) for rule in format.rules]
    rows += [
        ("Nesting", f"agrees with the schemas as far as the probe reads ({PROBE_FIELDS:,} fields)"),
        ("Strings", f"are valid UTF-8 in their first {PROBE_STRING_BYTES // 1024} KB"),
        (
            "Unknown fields",
            "are shown by number, with a warning, if there are at least "
            f"{KNOWN_FIELDS_PER_UNKNOWN} known fields for each",
        ),
        (
            "Damage",
            "keeps the format, with an error, if the file is only cut short or has at least "
            f"{SOUND_FIELDS_PER_FAULT} sound fields for each message that breaks a rule. If its "
            "start is damaged, what follows is judged. If too little is left to tell, a usual name "
            "decides",
        ),
    ]
    if format.any_payload:
        rows.append(("Other records", "keep the format, and open without a schema"))
    return rows


def _ranges(numbers: list[int]) -> str:
    """`fields 1 to 5 and 8 arrive`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    words = [w for r in runs for w in ([f"{r[0]} to {r[-1]}"] if len(r) > 2 else map(str, r))]
    return f"field {words[0]} arrives" if len(numbers) == 1 else f"fields {listed(words)} arrive"
