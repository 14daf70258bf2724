"""A `Schema` as JSON, for the cache and for the schema wheel that the browser loads."""

from __future__ import annotations

import json
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache
from typing import Any

from wirebook_explorer.schema import declarations, formats
from wirebook_explorer.schema import model as schema

_CLASSES: dict[str, Any] = {
    name: value
    for module in (declarations, formats, schema)
    for name, value in vars(module).items()
    if is_dataclass(value)
}
_CLASS_KEY = "#"
_RANGES = ("reserved_ranges", "extension_ranges")


def dumps(model: schema.Schema) -> str:
    """Everything but `Schema.descriptors`, which is bytes and is stored beside the JSON."""
    return json.dumps(model, default=_facts, separators=(",", ":"), ensure_ascii=False)


def loads(text: str | bytes, descriptors: bytes) -> schema.Schema:
    model: schema.Schema = json.loads(text, object_hook=_definition)
    model.descriptors = descriptors
    return model


def _facts(definition: Any) -> dict[str, Any]:
    facts = {_CLASS_KEY: type(definition).__name__}
    for name, default in _stored(facts[_CLASS_KEY]).items():
        if (value := getattr(definition, name)) != default:
            facts[name] = value
    return facts


@cache
def _stored(class_name: str) -> dict[str, object]:
    stored = (f for f in fields(_CLASSES[class_name]) if f.init and f.name != "descriptors")
    return {f.name: _default(f) for f in stored}


def _default(attribute: Field[Any]) -> object:
    factory = attribute.default_factory
    return attribute.default if factory is MISSING else factory()


def _definition(facts: dict[str, Any]) -> Any:
    if _CLASS_KEY not in facts:
        return facts
    for name in _RANGES:
        if name in facts:
            facts[name] = [tuple(bounds) for bounds in facts[name]]
    return _CLASSES[facts.pop(_CLASS_KEY)](**facts)
