"""Wrapping encoded messages in the layers that a file puts around them."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module, util
from types import ModuleType

from wirebook.errors import unknown
from wirebook.site.examples.sources import Record, Text
from wirebook.site.project import ContentError
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.wording import listed
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.identify.registry import LAYERS
from wirebook_explorer.layers.base import Wrapper
from wirebook_explorer.layers.signature import Signature
from wirebook_explorer.lenses import load_lens
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Schema

WRITTEN = {name: layer for name, layer in LAYERS.items() if layer.is_written}
"""The layers that samples and worked bytes can have."""


def write(text: Text, schema: Schema, message: str, layers: Sequence[str]) -> dict[str, bytes]:
    """The content for each suffix of the file's name. Only a bundle has any but the empty one.

    `layers` are outermost first, as `wirebook inspect` lists them.
    """
    known = dict(WRITTEN)
    for format in schema.formats.values():
        if format.signature and message in format.messages:
            known.setdefault(Signature.name, Signature(bytes.fromhex(format.signature)))
    for layer in layers:
        if layer not in known:
            raise ContentError(unknown("layer", layer, known))
    wrappers = [each for each in map(known.get, layers) if isinstance(each, Wrapper)]
    if any(not isinstance(known[layer], Wrapper) for layer in layers[:-1]):
        raise ContentError(f"layers go outermost first, and only the last may be `{layers[0]}`")
    files = _innermost(text, schema, message, layers[-1] if layers else "")
    for wrapper in reversed(wrappers):
        files = {suffix: wrapper.wrap(data) for suffix, data in files.items()}
    return files


def bundle_format(schema: Schema) -> Format:
    found = next((one for one in schema.formats.values() if one.container == "bundle"), None)
    if found is None:
        raise ContentError('a bundle needs a format with container = "bundle" in formats.toml')
    return found


def _innermost(text: Text, schema: Schema, message: str, layer: str) -> dict[str, bytes]:
    records = text.records()
    if layer == "bundle":
        return _bundle(text, schema, message)
    if isinstance(framing := WRITTEN.get(layer), Framing):
        return {"": framing.write(text.encode(one, schema, message) for one in records)}
    if len(records) > 1:
        framings = (name for name, each in WRITTEN.items() if isinstance(each, Framing))
        reason = f"several records need a layer to hold them: {listed(framings, 'or')}"
        raise ContentError(reason, records[1].line)
    data = text.encode(records[0] if records else Record("", "", 1), schema, message)
    return {"": text.expanded.encode() if layer == "text" else data}


def _bundle(text: Text, schema: Schema, message: str) -> dict[str, bytes]:
    """An index of the entries as written, or all the files that a lens's writer makes of values."""
    from wirebook_explorer.framing.bundle import write_bundle_index

    declared = bundle_format(schema)
    values: dict[str, bytes] = {}
    for record in text.records():
        if record.key in values:
            raise ContentError(f"the key `{record.key}` comes twice", record.line)
        kind = message if record.key else declared.header or message
        values[record.key] = text.encode(record, schema, kind)
    writer = _writer_beside(declared.lens) if declared.lens else None
    if writer and message == writer.MESSAGE and message not in declared.messages:
        try:
            return dict(writer.write(schema, values))
        except InputError as error:
            raise ContentError(str(error)) from None
    return {".index": write_bundle_index({key.encode(): data for key, data in values.items()})}


def _writer_beside(lens: str) -> ModuleType | None:
    """The module called `writer` in a lens's package, if there is one."""
    name = load_lens(lens).__module__.rpartition(".")[0] + ".writer"
    return import_module(name) if util.find_spec(name) else None
