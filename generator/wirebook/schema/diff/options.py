"""Changes to the options that code generators, JSON libraries and RPC clients act on."""

from __future__ import annotations

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from wirebook.schema.diff.changes import Breaks, Change, File
from wirebook.schema.nodes import Node
from wirebook.schema.options import Options
from wirebook_explorer.schema.model import Definition, Schema
from wirebook_explorer.schema.official import descriptor_pool

_ENUM_JSON_NAME = "(pb.enumvalue.json)"
_IDEMPOTENCY = "idempotency_level"
_LANGUAGE_FEATURE = "features.(pb."
_SHAPE_GENERATED_CODE = {
    *("go_package", "csharp_namespace", "objc_class_prefix", "ruby_package", "swift_prefix"),
    *("java_package", "java_outer_classname", "java_multiple_files"),
    *("php_namespace", "php_class_prefix", "php_metadata_namespace"),
    *("cc_generic_services", "java_generic_services", "py_generic_services", "optimize_for"),
    *("ctype", "jstype", "no_standard_descriptor_accessor"),
}
# Setting one of those options to its default is the same as leaving it out.
_DEFAULTS = {"false", "SPEED", "STRING", "JS_NORMAL", "IDEMPOTENCY_UNKNOWN"}


class Settings:
    """What a schema's descriptors say and its model leaves out: options, and public imports."""

    def __init__(self, schema: Schema) -> None:
        self.public_imports: dict[str, set[str]] = {}
        """For each file, the files whose definitions it passes on to whatever imports it."""
        self._options: dict[str, list[tuple[str, str]]] = {}
        reader = Options(descriptor_pool(schema))
        for file in FileDescriptorSet.FromString(schema.descriptors).file:
            self.public_imports[file.name] = {file.dependency[n] for n in file.public_dependency}
            self._options[f"/{file.name}"] = reader.of(file)
            for node in Node.of_file(file).descendants():
                self._options[node.full_name] = reader.of(node.descriptor)

    def of(self, definition: Definition) -> dict[str, str]:
        """Its options that differ from their defaults, with values as a `.proto` file has them."""
        key = f"/{definition.file}" if isinstance(definition, File) else definition.full_name
        own_name_in_json = _ENUM_JSON_NAME, f'{{ string: "{definition.name}" }}'
        return {
            name: value
            for name, value in self._options.get(key, ())
            if (name, value) != own_name_in_json
            and (value not in _DEFAULTS or name.startswith(_LANGUAGE_FEATURE))
        }


def option_changes(
    old: Definition, new: Definition, before: dict[str, str], after: dict[str, str]
) -> Iterator[Change]:
    """`before` and `after` are the options of `old` and `new`. Unlisted ones are passed over."""
    for name in sorted(before.keys() | after.keys()):
        was, now = before.get(name, "unset"), after.get(name, "unset")
        if was == now:
            continue
        detail = f"option {name}: {was} to {now}"
        if name in _SHAPE_GENERATED_CODE or name.startswith(_LANGUAGE_FEATURE):
            yield Change(Breaks.SOURCE, "changed", old, new, detail)
        elif name == _ENUM_JSON_NAME:
            yield Change(Breaks.JSON, "changed", old, new, detail)
        elif name == _IDEMPOTENCY and was == "NO_SIDE_EFFECTS":
            yield Change(Breaks.HTTP, "changed", old, new, f"{detail}, so Connect refuses GET")
        elif name == _IDEMPOTENCY:
            yield Change(Breaks.NOTHING, "changed", old, new, detail)
