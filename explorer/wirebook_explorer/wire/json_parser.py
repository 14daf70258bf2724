"""ProtoJSON to wire bytes, by the official library."""

from __future__ import annotations

import json
import re
from typing import Any

from wirebook_explorer.core.text import TextMistake
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.schema.official import descriptor_pool, message_class
from wirebook_explorer.wire.protojson import SPECIAL_TYPES
from wirebook_explorer.wire.text.parser import Parsed


def field_for_key(type: Message, key: str) -> Field | None:
    """ProtoJSON takes a field's JSON name, or its name in the schema."""
    return type.by_key.get(key) or next((f for f in type.fields if f.json_name == key), None)


def parse_json(text: str, type: Message) -> Parsed:
    """Unknown keys are passed over. At any other mistake, what came before it is kept."""
    from google.protobuf import json_format

    parsed = Parsed()
    message = message_class(type.schema, type.full_name)()
    try:
        _weigh_keys(json.loads(text), type, parsed)
        for key in dict.fromkeys(parsed.misfits):
            why = f"The JSON has the key {json.dumps(key)}, which is no field of its message."
            parsed.mistakes.append(_at_key(text, key, why))
        pool = descriptor_pool(type.schema)
        json_format.Parse(text, message, bool(parsed.misfits), descriptor_pool=pool)
    except json.JSONDecodeError as error:
        why = f"The JSON cannot be read: {error.msg}. It is truncated, or has a mistake here."
        parsed.mistakes.append(TextMistake.at(text, error.pos, why))
    except (json_format.ParseError, RecursionError, ValueError) as error:
        reason = str(error).partition("\n")[0][:300].rstrip(".")
        key = [*re.findall(r"Failed to parse (\S+) field", reason), ""][-2:][0]
        parsed.misfits.append(key)
        parsed.mistakes.append(_at_key(text, key, f"The JSON cannot be read: {reason}."))
    parsed.data = message.SerializePartialToString(deterministic=True)
    return parsed


def _at_key(text: str, key: str, message: str) -> TextMistake:
    """The parser gives no position, so this is the key's first use."""
    use = re.search(rf'"{re.escape(key)}"\s*:', text)
    return TextMistake.at(text, use.start() if use else 0, message)


def _weigh_keys(value: Any, type: Message, parsed: Parsed) -> None:
    """Count the keys that are fields, and note those that are not."""
    if type.full_name in SPECIAL_TYPES or not isinstance(value, dict):
        return
    for key, inner in value.items():
        member = field_for_key(type, key)
        if member is None:
            parsed.misfits.append(key)
            continue
        parsed.known += 1
        held = member.message
        if held and held.map_entry and isinstance(inner, dict):
            held, inner = held.by_key["value"].message, list(inner.values())
        for element in inner if isinstance(inner, list) else [inner]:
            if held:
                _weigh_keys(element, held, parsed)
