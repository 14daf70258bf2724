"""Reading the options of protovalidate, protoc-gen-validate and `google.api` that limit values.

The two validators name nearly all of their rules alike, so the rest of the code reads one set.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from wirebook_explorer.schema.model import Field, Oneof, OptionValues

FIELD_RULES = ("(buf.validate.field)", "(validate.rules)")
ONEOF_RULES = "(buf.validate.oneof)"
REQUIRED_ONEOF = "(validate.required)"
MESSAGE_RULES = "(buf.validate.message)"
FIELD_BEHAVIOR = "(google.api.field_behavior)"
FIELD_INFO = "(google.api.field_info)"
RESOURCE = "(google.api.resource)"
RESOURCE_REFERENCE = "(google.api.resource_reference)"

_REQUIRED_MARKERS = ("+required", "+k8s:required", "+kubebuilder:validation:Required")
_OPTIONAL_MARKERS = ("+optional", "+k8s:optional", "+kubebuilder:validation:Optional")
PRESENCE_MARKERS = {
    **dict.fromkeys(_REQUIRED_MARKERS, "required"),
    **dict.fromkeys(_OPTIONAL_MARKERS, "optional"),
}


def rules_of(field: Field) -> OptionValues:
    """A field's rules, such as `{"required": True, "string": {"min_len": 1}}`."""
    return next((field.options[key] for key in FIELD_RULES if key in field.options), {})


def for_field(field: Field) -> OptionValues:
    """The rules that are under the name of the field's type, such as `string` or `repeated`."""
    rules = rules_of(field)
    if field.repeated:
        typed: OptionValues = rules.get("map" if field.is_map else "repeated", {})
        return typed
    return for_element(rules, field)


def for_element(rules: OptionValues, field: Field) -> OptionValues:
    """Likewise for one value of `field`. protoc lets through rules for any other type."""
    kind = field.kind
    if rules and field.message and field.message.full_name.startswith("google.protobuf."):
        is_wrapper = list(field.message.by_key) == ["value"]
        name = field.message.name.lower().replace("fieldmask", "field_mask")
        kind = field.message.fields[0].kind if is_wrapper else name
    typed: OptionValues = rules.get(kind, {})
    return typed


def behaviors(field: Field) -> list[str]:
    """Its `google.api.field_behavior`, such as `OUTPUT_ONLY`."""
    return [token.text for token in field.options.get(FIELD_BEHAVIOR, ())]


def is_needed(field: Field) -> bool:
    """Whether a message without this field is likely to be refused."""
    if not (field.options or field.markers):
        return field.required
    rules, typed = rules_of(field), for_field(field)
    return bool(
        field.required
        or "REQUIRED" in behaviors(field)
        or any(marker in _REQUIRED_MARKERS for marker in field.markers)
        or any(group.get("required") for group in (rules, typed, rules.get("message", {})))
        # Without presence, the rules are applied to the zero value of a field that was left out.
        or (typed.keys() - {"defined_only", "items"} and not field.has_presence)
    )


def is_required_oneof(oneof: Oneof) -> bool:
    options = oneof.options
    return bool(options.get(REQUIRED_ONEOF) or options.get(ONEOF_RULES, {}).get("required"))


def magnitude(value: Any) -> Any:
    """A rule's value as a number. That of a duration or a timestamp is in seconds."""
    if isinstance(value, dict):
        return value.get("seconds", 0) + Fraction(value.get("nanos", 0), 10**9)
    return value


@dataclass(frozen=True, slots=True)
class Bounds:
    """The rules `gt` or `gte`, and `lt` or `lte`: each as its name and its value, if it is set."""

    lower: tuple[str, Any] | None
    upper: tuple[str, Any] | None

    @classmethod
    def of(cls, typed: OptionValues) -> Bounds:
        lower = next(((name, typed[name]) for name in ("gt", "gte") if name in typed), None)
        upper = next(((name, typed[name]) for name in ("lt", "lte") if name in typed), None)
        return cls(lower, upper)

    @property
    def is_reversed(self) -> bool:
        """An upper bound below the lower one allows the values outside the two."""
        if not (self.lower and self.upper):
            return False
        return bool(magnitude(self.upper[1]) < magnitude(self.lower[1]))

    def allow(self, number: Any) -> bool:
        met = []
        for name, value in filter(None, (self.lower, self.upper)):
            limit = magnitude(value)
            is_beyond = number > limit if name.startswith("g") else number < limit
            met.append(is_beyond or (name.endswith("e") and number == limit))
        return any(met) if self.is_reversed else all(met)
