"""Made-up values for the fields of examples, which keep to the fields' rules where they can."""

from __future__ import annotations

import math
import re
import warnings
from fractions import Fraction
from typing import Any

from google.protobuf.text_encoding import CUnescape

from wirebook.site.reference.usage.validation import FIELD_INFO, Bounds, magnitude
from wirebook_explorer.schema.model import Enum, Field, OptionValues, Token

_UUID = "3f2b8c1e-7a4d-4e9b-9c55-0d6f1a2b3c4d"
_FORMATS = {
    "email": "user@example.com",
    **dict.fromkeys(("hostname", "address"), "example.com"),
    "host_and_port": "example.com:443",
    **dict.fromkeys(("uri", "uri_ref", "url"), "https://example.com/"),
    **dict.fromkeys(("ip", "ipv4", "ipv4_or_ipv6"), "192.0.2.1"),
    "ipv6": "2001:db8::1",
    **dict.fromkeys(("ip_with_prefixlen", "ipv4_with_prefixlen"), "192.0.2.1/24"),
    "ipv6_with_prefixlen": "2001:db8::1/32",
    **dict.fromkeys(("ip_prefix", "ipv4_prefix"), "192.0.2.0/24"),
    "ipv6_prefix": "2001:db8::/32",
    **dict.fromkeys(("uuid", "uuid4"), _UUID),
    "tuuid": _UUID.replace("-", ""),
    "ulid": "01JHMQ5X8G0000000000000000",
    "type_url": "type.googleapis.com/example.Name",
    "protobuf_fqn": "example.Name",
    "protobuf_dot_fqn": ".example.Name",
}
"""By the name of a rule, or by a field's name or its last word."""

_ADDRESS_SIZES = {"ip": 4, "ipv4": 4, "ipv6": 16, "uuid": 16}
_FOR_PATTERNS = ("abc", "ABC", "123", "abc123", "ABC123", "Abc", "abc-123", "ABC-123", "/abc", "a")
_LONGEST_MATCHED = 16
"""A pattern can take time that doubles with each character, so only short texts are tried."""
_LONGEST = 1000
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


def placeholders(field: Field, typed: OptionValues, name: str) -> list[Any]:
    """Values for a field that is no message, best first. There are none if the rules defeat them.

    `typed` holds the rules for its type, and `name` is what a text is made from.
    """
    if field.enum:
        return allowed_numbers(_enum_numbers(field.enum), typed)
    if field.held_enum:
        return _enum_numbers(field.held_enum)
    match field.kind:
        case "string":
            return _texts(field, typed, name)
        case "bytes":
            return _bytes(typed)
        case "bool":
            return [typed["const"]] if "const" in typed else [True, False]
        case "float" | "double":
            return [float(one) for one in allowed_numbers([1.5, 2.5, 3.5], typed)]
    usual = [10] if name.endswith(("page_size", "limit")) else [1, 2, 3]
    return [one for one in allowed_numbers(usual, typed) if isinstance(one, int)]


def allowed_numbers(usual: list[Any], typed: OptionValues) -> list[Any]:
    """The values that the rules name, or else those of `usual` and near the bounds that fit."""
    if not typed:
        return usual
    if named := _named_values(typed):
        return [magnitude(one) for one in named]
    bounds = Bounds.of(typed)
    limits = [magnitude(value) for _, value in filter(None, (bounds.lower, bounds.upper))]
    limits = [limit for limit in limits if math.isfinite(limit)]
    near = [limit + step for limit in limits for step in (0, 1, -1)]
    middle = [Fraction(sum(limits)) / 2] if limits else []
    refused = [magnitude(one) for one in typed.get("not_in", ())]
    candidates = dict.fromkeys([*usual, *near, *middle])
    return [one for one in candidates if bounds.allow(one) and one not in refused]


def resource_name(pattern: str) -> str:
    """A name that fits a pattern such as `shelves/{shelf}/books/*`."""
    return re.sub(r"\{(\w+)[^}]*\}|\*+", lambda found: _made_from(found[1] or "id"), pattern)


def _named_values(typed: OptionValues) -> list[Any]:
    return [typed["const"]] if "const" in typed else typed.get("example") or typed.get("in", [])


def _enum_numbers(enum: Enum) -> list[int]:
    """The zero value usually stands for no choice, so it comes after the others."""
    values = sorted(enum.values, key=lambda value: (value.deprecated, value.number == 0))
    return [value.number for value in values]


def _made_from(name: str) -> str:
    return "my-" + _WORD_BREAK.sub("-", name.strip("_")).lower()


def _texts(field: Field, typed: OptionValues, name: str) -> list[str]:
    declared = field.options.get(FIELD_INFO, {}).get("format", Token("")).text.lower()
    hints = (declared, name, name.rpartition("_")[2])
    usual = next((_FORMATS[hint] for hint in hints if hint in _FORMATS), _made_from(name))
    if not typed:
        return [usual]
    if named := _named_values(typed):
        return named
    if formats := [_FORMATS[key] for key in typed if key in _FORMATS and typed[key]]:
        return formats
    texts = [_fitted(text, typed) for text in (usual, *_FOR_PATTERNS)]
    return [text for text in dict.fromkeys(texts) if _is_allowed(text, typed)]


def _bytes(typed: OptionValues) -> list[bytes]:
    if named := _named_values(typed):
        return [CUnescape(token.text[1:-1]) for token in named]
    if sizes := [size for key, size in _ADDRESS_SIZES.items() if typed.get(key)]:
        return [bytes(range(1, sizes[0] + 1))]
    # With a character for each byte, the rules of text apply.
    as_text = {
        key: CUnescape(value.text[1:-1]).decode("latin-1") if isinstance(value, Token) else value
        for key, value in typed.items()
    }
    text = _fitted("data", as_text)
    return [text.encode("latin-1")] if _is_allowed(text, as_text) else []


def _fitted(text: str, typed: OptionValues) -> str:
    """`text` with the start, the end and the length that the rules ask for."""
    start, end = typed.get("prefix", "") + typed.get("contains", ""), typed.get("suffix", "")
    exact = typed.get("len", typed.get("len_bytes"))
    least = exact or max(typed.get("min_len", 0), typed.get("min_bytes", 0))
    most = min(typed.get("max_len", _LONGEST), typed.get("max_bytes", _LONGEST))
    most = most if exact is None else min(exact, _LONGEST)
    length = max(0, min(max(len(text), least - len(start + end)), most - len(start + end)))
    filler = text[-1] if "pattern" in typed else "x"
    return f"{start}{text.ljust(length, filler)[:length]}{end}"


def _is_allowed(text: str, typed: OptionValues) -> bool:
    if text in typed.get("not_in", ()) or typed.get("not_contains", "\0") in text:
        return False
    if "pattern" not in typed:
        return True
    # Patterns are RE2's. Python refuses or warns of the few forms that it reads differently.
    with warnings.catch_warnings(action="error"):
        try:
            return len(text) <= _LONGEST_MATCHED and bool(re.search(typed["pattern"], text))
        except (re.error, Warning):
            return False
