"""Changes to the options that code generators, JSON libraries and RPC clients act on."""

from __future__ import annotations

from collections.abc import Iterator

from wirebook.schema.diff.changes import Breaks, Change
from wirebook_explorer.linker.options import literal
from wirebook_explorer.schema.model import Definition

_ENUM_JSON_NAME = "(pb.enumvalue.json)"
_IDEMPOTENCY = "idempotency_level"
_LANGUAGE_FEATURES = "(pb."
_SHAPE_GENERATED_CODE = {
    *("go_package", "csharp_namespace", "objc_class_prefix", "ruby_package", "swift_prefix"),
    *("java_package", "java_outer_classname", "java_multiple_files"),
    *("php_namespace", "php_class_prefix", "php_metadata_namespace"),
    *("cc_generic_services", "java_generic_services", "py_generic_services", "optimize_for"),
    *("ctype", "jstype", "no_standard_descriptor_accessor"),
}
# Setting one of these options to its default is the same as leaving it out.
_DEFAULTS = {"false", "SPEED", "STRING", "JS_NORMAL", "IDEMPOTENCY_UNKNOWN"}


def option_changes(old: Definition, new: Definition) -> Iterator[Change]:
    """Options that are not listed in this module are passed over."""
    before, after = _settings(old), _settings(new)
    for name in sorted(before.keys() | after.keys()):
        was, now = before.get(name, "unset"), after.get(name, "unset")
        if was == now:
            continue
        breaks, detail = Breaks.SOURCE, f"option {name}: {was} to {now}"
        if name == _ENUM_JSON_NAME:
            breaks = Breaks.JSON
        elif name == _IDEMPOTENCY and was == "NO_SIDE_EFFECTS":
            breaks, detail = Breaks.HTTP, f"{detail}, so Connect refuses GET"
        elif name == _IDEMPOTENCY:
            breaks = Breaks.NOTHING
        yield Change(breaks, "changed", old, new, detail)


def _settings(definition: Definition) -> dict[str, str]:
    """The listed options that are not at their defaults, as a `.proto` file spells them."""
    options = definition.options
    listed = options.keys() & {*_SHAPE_GENERATED_CODE, _ENUM_JSON_NAME, _IDEMPOTENCY}
    values = {name: options[name] for name in listed}
    for name, features in options.get("features", {}).items():
        if name.startswith(_LANGUAGE_FEATURES):
            values[f"features.{name}"] = features
    if values.get(_ENUM_JSON_NAME) == {"string": definition.name}:
        del values[_ENUM_JSON_NAME]
    spelt = {name: literal(value) for name, value in values.items()}
    return {name: text for name, text in spelt.items() if text not in _DEFAULTS}
