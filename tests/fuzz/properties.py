"""What must hold of any input, whichever parser reads it."""

import json
import zlib

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from fuzz.reader import Reader
from support.documents import official
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.export.printing import printed
from wirebook_explorer.tree import root_item, walk
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import to_json

_VIEWS_EVERY = 3


def read_everything(schema, files, as_=None):
    """The analysed document, once it has been summarised, printed and laid out as a tree."""
    document = open_sources(schema, [BytesSource(data, name) for name, data in files.items()], as_)
    finish(document.analyse())
    json.dumps(document.summary())
    for line in _printed(document, "json").splitlines():
        json.loads(line)
    assert b"\x1b" not in _printed(document, "text")
    _check_tree(document)
    _check_agreement(document)
    if zlib.crc32(b"".join(files.values())) % _VIEWS_EVERY == 0:
        assert Reader(files, as_, schema).look_at_everything()
    return document


def assert_tiles(ranges, start, end):
    assert [first for first, _ in ranges] + [end] == [start] + [last for _, last in ranges]
    assert all(first <= last for first, last in ranges)


def assert_parts_tile(parts, start, end):
    assert_tiles([(part.start, part.end) for part in parts], start, end)
    for part in parts:
        if part.children:
            within = (0, part.inner.size) if part.inner else (part.start, part.end)
            assert_parts_tile(part.children(), *within)


def _printed(document, to):
    return b"".join(piece for piece in printed(document.files, to) if isinstance(piece, bytes))


def _check_tree(document):
    source, runs = document.file.source, []
    for _, item in walk(root_item(document.file, document.lens)):
        assert all(isinstance(text, str) for text in (item.value, item.meaning, item.path))
        if item.source is source:
            runs += [run[1:] for run in item.runs()]
    assert_tiles(sorted(runs), 0, source.size)


def _check_agreement(document):
    """What the official parser rejects is a problem, and what it accepts has the same JSON."""
    has_errors = any(problem.severity == "error" for problem in document.problems)
    for located in document.file.messages():
        if isinstance(located, Progress) or located.type is None:
            continue
        _, source, type, start, end, _ = located
        try:
            message = official(type.full_name, document.schema).FromString(
                source.read(start, end - start)
            )
        except DecodeError:
            assert has_errors, f"only the official parser rejects this {type.full_name}"
            continue
        if not _is_disputed(document):
            _check_json(Node.over(source, type, start, end), message)


def _is_disputed(document):
    """Official parsers differ among themselves on bad UTF-8 in proto2."""
    return any(problem.code == "bad-utf8" for problem in document.problems)


def _check_json(node, message):
    try:
        expected = json_format.MessageToDict(message, descriptor_pool=message.DESCRIPTOR.file.pool)
    except (TypeError, ValueError, DecodeError, json_format.Error):
        return  # An Any or a well-known type that the official printer gives up on.
    assert to_json(node) == expected or _lost_a_map_entry(message)


def _lost_a_map_entry(message):
    """Of the official parsers, only Python's drops a map entry that holds an unknown field."""
    fields = message.DESCRIPTOR.fields_by_number
    if any(_is_map(fields.get(unknown.field_number)) for unknown in UnknownFieldSet(message)):
        return True
    for field, value in message.ListFields():
        if field.message_type:
            inner = value.values() if _is_map(field) else value if field.is_repeated else [value]
            if any(_lost_a_map_entry(item) for item in inner if hasattr(item, "DESCRIPTOR")):
                return True
    return False


def _is_map(field):
    return field and field.message_type and field.message_type.GetOptions().map_entry
