"""Validation rules and field behaviour in words, such as "Required. 1 to 63 characters."

The only markup in a sentence is Markdown's code span. A rule that has no words here is quoted as
it was written, so none goes unmentioned.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from wirebook.site.reference.usage import validation
from wirebook.site.reference.usage.validation import Bounds, magnitude
from wirebook_explorer.core.wording import counted, listed
from wirebook_explorer.linker.options import literal
from wirebook_explorer.schema.model import Definition, Field, Message, OptionValues, Token

_SWITCHED_OFF = ("(validate.disabled)", "(validate.ignored)")
OPTIONS_IN_WORDS = (
    *validation.FIELD_RULES,
    *_SWITCHED_OFF,
    *(validation.MESSAGE_RULES, validation.ONEOF_RULES, validation.REQUIRED_ONEOF),
    *(validation.FIELD_BEHAVIOR, validation.FIELD_INFO, validation.RESOURCE_REFERENCE),
)
"""The options that a page need not also print as they were written."""

_BEHAVIORS = {
    "FIELD_BEHAVIOR_UNSPECIFIED": "",
    "UNORDERED_LIST": "in no fixed order",
    "NON_EMPTY_DEFAULT": "the server fills in a default",
}
"""Any other reads as its own name: `OUTPUT_ONLY` is "output only"."""

_FLAGS = {
    "required": "required",
    "email": "an email address",
    "hostname": "a host name",
    "address": "a host name or an IP address",
    "host_and_port": "a host and a port, as `host:port`",
    "ip": "an IP address",
    "ipv4": "an IPv4 address",
    "ipv6": "an IPv6 address",
    "ipv4_or_ipv6": "an IP address",
    "ip_with_prefixlen": "an IP address with a prefix length",
    "ipv4_with_prefixlen": "an IPv4 address with a prefix length",
    "ipv6_with_prefixlen": "an IPv6 address with a prefix length",
    "ip_prefix": "an IP network prefix",
    "ipv4_prefix": "an IPv4 network prefix",
    "ipv6_prefix": "an IPv6 network prefix",
    "uri": "an absolute URI",
    "uri_ref": "a URI, absolute or relative",
    "uuid": "a UUID",
    "uuid4": "a UUID of version 4",
    "tuuid": "a UUID without hyphens",
    "ulid": "a ULID",
    "protobuf_fqn": "a full Protobuf name",
    "protobuf_dot_fqn": "a full Protobuf name with a leading dot",
    "finite": "neither infinite nor NaN",
    "defined_only": "one of the enum's listed values",
    "unique": "no duplicates",
    "no_sparse": "no unset values",
    "lt_now": "in the past",
    "gt_now": "in the future",
    "ignore_empty": "not checked when empty",
    **dict.fromkeys(("skip", "skipped", "disabled"), "not validated"),
}
_WITH_A_VALUE = {
    "const": "must be",
    "prefix": "starts with",
    "suffix": "ends with",
    "contains": "contains",
    "not_contains": "does not contain",
}
_COUNTS = (
    ("len", "min_len", "max_len", "character", None),
    ("len_bytes", "min_bytes", "max_bytes", "byte", None),
    ("", "min_items", "max_items", "item", None),
    ("", "min_pairs", "max_pairs", "entry", "entries"),
)
_COMPARISONS = {"gt": "greater than", "gte": "at least", "lt": "less than", "lte": "at most"}
_TIME_COMPARISONS = {"gt": "after", "gte": "not before", "lt": "before", "lte": "not after"}
_PARTS = {"items": "each item", "keys": "each key", "values": "each value"}


def constraints(definition: Definition) -> list[str]:
    """A sentence for each thing that a field or a message must satisfy."""
    if not definition.options:
        return []
    match definition:
        case Field():
            phrases = list(_field_phrases(definition))
        case Message():
            phrases = list(_message_phrases(definition))
        case _:
            return []
    ordered = sorted(dict.fromkeys(filter(None, phrases)), key=lambda one: one != "required")
    return [f"{phrase[0].upper()}{phrase[1:]}." for phrase in ordered]


def code(text: str) -> str:
    """`text` as a code span, whatever backticks it holds."""
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{ticks} {text} {ticks}"


def _field_phrases(field: Field) -> Iterator[str]:
    for behavior in validation.behaviors(field):
        yield _BEHAVIORS.get(behavior, behavior.lower().replace("_", " "))
    for key in validation.FIELD_RULES:
        yield from _rule_phrases(field.options.get(key, {}), field)
    for key, value in field.options.get(validation.FIELD_INFO, {}).items():
        is_format = key == "format" and value.text.lower() in _FLAGS
        yield _FLAGS[value.text.lower()] if is_format else _as_written(key, value)
    reference = field.options.get(validation.RESOURCE_REFERENCE, {})
    if kind := reference.get("type"):
        yield "the name of any resource" if kind == "*" else f"a resource name of type {code(kind)}"
    if kind := reference.get("child_type"):
        yield f"the name of the parent of a resource of type {code(kind)}"


def _message_phrases(message: Message) -> Iterator[str]:
    if any(message.options.get(key) for key in _SWITCHED_OFF):
        yield "not validated"
    for key, value in message.options.get(validation.MESSAGE_RULES, {}).items():
        if key == "oneof":
            for group in value:
                how_many = "exactly" if group.get("required") else "at most"
                yield f"set {how_many} one of {listed(map(code, group.get('fields', ())))}"
        else:
            yield from _general_phrases(key, value)


def _rule_phrases(rules: OptionValues, field: Field) -> Iterator[str]:
    """`rules` are those of `field`, or of each of its items, keys or values."""
    if rules.get("ignore", Token("")).text.endswith("ALWAYS"):
        yield "not validated"
        return
    for key, value in sorted(rules.items(), key=lambda pair: not isinstance(pair[1], dict)):
        if isinstance(value, dict):
            yield from _typed_phrases(key, dict(value), field)
        else:
            yield from _general_phrases(key, value)


def _general_phrases(key: str, value: Any) -> Iterator[str]:
    if key == "cel":
        for rule in value:
            test = code(" ".join(rule.get("expression", "").split()))
            reason = rule.get("message", "").rstrip(". ")
            yield f"“{reason}” ({test})" if reason else f"checked by {test}"
    elif key == "cel_expression":
        yield from (f"checked by {code(' '.join(test.split()))}" for test in value)
    elif key == "ignore":
        yield "" if value.text.endswith("UNSPECIFIED") else "not checked when empty or zero"
    elif key in _FLAGS:
        yield _FLAGS[key] if value else ""
    else:
        yield _as_written(key, value)


def _typed_phrases(kind: str, typed: OptionValues, field: Field) -> Iterator[str]:
    """The rules under the name of a type. Each is taken out of `typed` as it is put into words."""
    show = _speller(kind, field)
    yield from _count_phrases(kind, typed)
    yield _range_phrase(kind, typed, show)
    is_strict = typed.pop("strict", True)
    for key, value in typed.items():
        if key in _PARTS:
            inner = "; ".join(filter(None, _rule_phrases(value, field)))
            yield inner and f"{_PARTS[key]}: {inner}"
        elif key in _WITH_A_VALUE:
            yield f"{_WITH_A_VALUE[key]} {show(value)}"
        elif key in ("in", "not_in"):
            yield _choice_phrase(kind, key == "in", [show(one) for one in value])
        elif key == "example":
            yield f"for example, {listed(map(show, value), 'or')}"
        elif key == "pattern":
            yield f"matches {code(value)}"
        elif key == "within":
            yield f"within {code(_duration(value))} of now"
        elif key == "well_known_regex" and (part := re.search("HEADER_(.+)", value.text)):
            yield f"an HTTP header {part[1].lower()}" + ("" if is_strict else ", loosely checked")
        else:
            yield from _general_phrases(key, value)


def _count_phrases(kind: str, typed: OptionValues) -> Iterator[str]:
    for exact_key, least_key, most_key, unit, plural in _COUNTS:
        noun = "byte" if kind == "bytes" else unit
        exact, least, most = (typed.pop(key, None) for key in (exact_key, least_key, most_key))
        if exact is not None or (least is not None and least == most):
            yield f"exactly {counted(least if exact is None else exact, noun, plural)}"
        elif least and most is not None:
            yield f"{least:,} to {counted(most, noun, plural)}"
        elif least:
            yield f"at least {counted(least, noun, plural)}"
        elif most is not None:
            yield f"at most {counted(most, noun, plural)}"


def _range_phrase(kind: str, typed: OptionValues, show: Callable[[Any], str]) -> str:
    bounds = Bounds.of(typed)
    limits = dict(filter(None, (bounds.lower, bounds.upper)))
    for name in limits:
        del typed[name]
    if list(limits) == ["gte", "lte"] and not bounds.is_reversed:
        return f"{show(limits['gte'])} to {show(limits['lte'])}"
    words = _TIME_COMPARISONS if kind == "timestamp" else _COMPARISONS
    phrases = [f"{words[name]} {show(value)}" for name, value in limits.items()]
    return " or ".join(reversed(phrases)) if bounds.is_reversed else " and ".join(phrases)


def _choice_phrase(kind: str, are_allowed: bool, choices: list[str]) -> str:
    subject = {"any": "holds ", "field_mask": "each path is "}.get(kind, "")
    if not are_allowed:
        return f"{subject}{'anything but' if subject else 'not'} {listed(choices, 'or')}"
    if len(choices) == 1:
        return f"{subject or 'must be '}{choices[0]}"
    return f"{subject}one of {listed(choices, 'or')}"


def _speller(kind: str, field: Field) -> Callable[[Any], str]:
    """How the values in a type's rules are written: as a caller would send them in JSON."""
    enum = field.element.enum

    def spelt(value: Any) -> str:
        if kind == "enum" and enum and value in enum.names:
            return code(enum.names[value])
        if kind in ("duration", "timestamp") and isinstance(value, dict):
            return code(_duration(value) if kind == "duration" else _timestamp(value))
        if type(value) in (int, float):
            return literal(value).removesuffix(".0")
        return code(literal(value))

    return spelt


def _duration(value: OptionValues) -> str:
    seconds = magnitude(value)
    return f"{Decimal(seconds.numerator) / seconds.denominator:f}s"


def _timestamp(value: OptionValues) -> str:
    with suppress(OverflowError):
        moment = datetime(1970, 1, 1) + timedelta(seconds=value.get("seconds", 0))
        fraction = f".{value.get('nanos', 0):09}".rstrip("0").rstrip(".")
        return f"{moment.isoformat()}{fraction}Z"
    return literal(value)


def _as_written(key: str, value: Any) -> str:
    return code(f"{key} = {literal(value)}")
