"""Wrapping encoded messages in the layers that a file puts around them."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module, util
from types import ModuleType

from wirebook.schema.formats.lens_needs import lens_mistakes
from wirebook.site.examples.sources import Record, Text
from wirebook.site.project import ContentError
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.editing.wrapping import SeveralMessagesError, layers_to_write, wrapped
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.lenses import load_lens
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Schema


def write(text: Text, schema: Schema, message: str, names: Sequence[str]) -> dict[str, bytes]:
    """The content for each suffix of the file's name. Only a bundle has any but the empty one.

    `names` are its layers, outermost first, as `wirebook inspect` lists them.
    """
    records, type = text.records() or [Record("", "", 1)], schema.messages.get(message)
    try:
        layers = layers_to_write(names, _signature_of(schema, message))
        if "bundle" in names:
            files = _bundle(text, schema, message)
            return {
                suffix: b"".join(wrapped([files[suffix]], None, layers[:-1])) for suffix in files
            }
        messages = text.encode(schema, ((one, message) for one in records))
        if names and names[-1] == "text" and len(records) == 1:
            messages, layers = [text.expanded.encode()], layers[:-1]  # With its comments.
        elif layers and isinstance(layers[-1], Framing) and not text.records():
            messages = []
        return {"": b"".join(wrapped(messages, type, layers))}
    except InputError as error:
        is_about_records = isinstance(error, SeveralMessagesError)
        raise ContentError(str(error), records[1].line if is_about_records else None) from None


def _signature_of(schema: Schema, message: str) -> str:
    formats = (one for one in schema.formats.values() if message in one.messages)
    return next((one.signature for one in formats if one.signature), "")


def bundle_format(schema: Schema) -> Format:
    found = next((one for one in schema.formats.values() if one.container == "bundle"), None)
    if found is None:
        raise ContentError('a bundle needs a format with container = "bundle" in formats.toml')
    return found


def _bundle(text: Text, schema: Schema, message: str) -> dict[str, bytes]:
    """An index of the entries as written, or all the files that a lens's writer makes of values."""
    from wirebook_explorer.framing.bundle import write_bundle_index

    declared = bundle_format(schema)
    records: dict[str, tuple[Record, str]] = {}
    for record in text.records():
        if record.key in records:
            raise ContentError(f"the key `{record.key}` comes twice", record.line)
        records[record.key] = record, message if record.key else declared.header or message
    values = dict(zip(records, text.encode(schema, records.values()), strict=True))
    writer = _writer_beside(declared.lens) if declared.lens and not lens_mistakes(schema) else None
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
