"""Telling the schemas from the data, among the files that a visitor hands over."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import InputError, ReadError
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.text import CONTROL, decode_text
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.items.archives import open_archive
from wirebook_explorer.items.folder import is_hidden

Way: TypeAlias = Literal["schemas", "drop", "paste", "choice"]
"""How files came: chosen as schemas, dropped, pasted, or chosen as something to open."""

_LARGEST_SCHEMA = 2**27
_HEAD_BYTES = 2**14
_MOST_FILES_LOOKED_INTO = 16
"""Among more data files than this, only a `.proto` name marks a schema."""

_DECLARATION = re.compile(
    r"""\b(syntax|edition)\s*=\s*["']|\b(message|enum|service|extend)\s+[\w.]+\s*\{"""
    r"""|\bpackage\s+[\w.]+\s*;|\bimport\s+(public\s+)?["']"""
)
_BINARY_SET = re.compile(rb"\n.{1,5}\n.{1,2}[^\0-\x1f]+\.proto[\x12\x1a\x22*2:BJb]", re.DOTALL)
"""It starts with its first file, which starts with its name."""
_JSON_SET = re.compile(r'\s*\{\s*"file"\s*:\s*\[\s*\{\s*"name"\s*:\s*"[^"]*\.proto"')


@dataclass
class SchemaFiles:
    texts: dict[str, str] = field(default_factory=dict)
    """Each `.proto` file, by name."""
    sets: dict[str, bytes] = field(default_factory=dict)
    """Each descriptor set, by name."""
    rest: list[str] = field(default_factory=list)
    """The names of the given files that are, or hold, something else."""


def find_schemas(sources: Sequence[Source], way: Way) -> Job[SchemaFiles]:
    """Raises InputError if they were chosen as schemas and there are none."""
    found = SchemaFiles()
    if way == "choice" and len(sources) == 1 and _is_descriptor_set(sources[0]):
        found.rest.append(sources[0].name)
        return found
    visible = [source for source in sources if len(sources) == 1 or not is_hidden(source.name)]
    looks_into_all = way == "schemas" or len(visible) <= _MOST_FILES_LOOKED_INTO
    for done, source in enumerate(visible):
        yield Progress("Looking for schemas", done, len(visible))
        members = (yield from _members(source, way)) if looks_into_all else []
        if members:
            looks_into_members = way == "schemas" or len(members) <= _MOST_FILES_LOOKED_INTO
            are_schemas = [_take(member, found, way, looks_into_members) for member in members]
        else:
            is_offered = way in ("schemas", "paste") and len(sources) == 1
            are_schemas = [_take(source, found, way, looks_into_all, is_offered)]
        if not all(are_schemas):
            found.rest.append(source.name)
    if way == "schemas" and not (found.texts or found.sets):
        what = sources[0].name if len(sources) == 1 else "those files"
        raise InputError(f"There is no .proto text and no descriptor set in {what}.")
    return found


def _members(source: Source, way: Way) -> Job[list[Source]]:
    """None unless it is an archive. Among data only a zip is listed, since a tar is read whole."""
    if way != "schemas" and not source.name.lower().endswith(".zip"):
        return []
    archive = yield from open_archive(source, f"{source.name}/")
    if archive and archive.problems and way == "schemas":
        raise InputError(f"{source.name}: {archive.problems[0].message}")
    return [member for member in archive.members if not is_hidden(member.name)] if archive else []


def _take(
    source: Source, found: SchemaFiles, way: Way, looks_into: bool, is_offered: bool = False
) -> bool:
    """Add the file if it is a schema. One that `is_offered` as such needs no `.proto` name."""
    is_named = source.name.lower().endswith(".proto")
    if (looks_into or is_named) and _is_descriptor_set(source):
        found.sets[source.name] = _whole(source)
        return True
    if not (is_named or is_offered):
        return False
    if CONTROL.search(decode_text(source.read(0, _HEAD_BYTES), "replace")):
        return False  # Binary messages are sometimes saved under a .proto name too.
    if source.size > _LARGEST_SCHEMA:
        return False
    text = decode_text(_whole(source), "replace")
    if not ((is_named and way == "schemas") or _declares_something(text)):
        return False
    found.texts[source.name if is_named else f"{source.name}.proto"] = text
    return True


def _declares_something(text: str) -> bool:
    """Whether it is `.proto` text, and not a message in text format or JSON that quotes some."""
    return bool(_DECLARATION.search(re.sub(r'"(?:\\.|[^"\\\n])*"', '""', text)))


def _is_descriptor_set(source: Source) -> bool:
    """By its start alone: binary or JSON, gzipped or not."""
    try:
        head = source.read(0, _HEAD_BYTES)
    except ReadError:
        return False  # Opening it as data reports why.
    with suppress(zlib.error):
        head = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, _HEAD_BYTES)
    return bool(_BINARY_SET.match(head) or _JSON_SET.match(decode_text(head, "replace")))


def _whole(source: Source) -> bytes:
    if source.size > _LARGEST_SCHEMA:
        raise InputError(f"{source.name} is over {byte_size(_LARGEST_SCHEMA)}, too large a schema.")
    return source.read(0, source.size)
