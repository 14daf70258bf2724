"""What the browser's worker talks to: the open documents, and the views it has handed out."""

from __future__ import annotations

import gc
import json
import math
from array import array
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from wirebook_explorer.browser.document_view import DocumentView
from wirebook_explorer.browser.schema_choice import open_with_best
from wirebook_explorer.browser.schema_files import find_schemas
from wirebook_explorer.browser.schema_view import SchemaView
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.views.base import View

_SITE = "site"
"""Stands as a handle for the site's schema."""
_LARGEST_SAFE_INTEGER = 2**53 - 1


class Reply(NamedTuple):
    json: str
    buffers: Sequence[Any] = ()
    """What each `{"$buffer": index, "type": "f8"}` in the JSON stands for."""
    handles: Sequence[int] = ()
    """Of the views in the JSON. The session holds each view until its handle is released."""


class _Held(NamedTuple):
    view: View
    document: int | None
    """The handle of the document that it came from."""


class Session:
    """Gives a view a new handle each time it is sent, and holds it until the page releases that.

    A handle is never reused, so a late request about a closed file cannot reach the next one.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._views: dict[int, _Held] = {}
        self._unused_handles = count(1)

    @property
    def is_open(self) -> bool:
        return bool(self._views)

    @property
    def views_held(self) -> int:
        return len(self._views)

    def open(self, sources: Iterable[Source], options: dict[str, Any]) -> Job[Reply]:
        """Open these files as one more document. `options` is `OpenOptions` in protocol.d.ts."""
        views = [self._view(handle).view for handle in options.get("schemas", ())]
        own = {view.schema: view for view in views if isinstance(view, SchemaView)}
        document = yield from open_with_best(self._schema, list(own), list(sources), options)
        return self._reply(DocumentView(document, own.get(document.schema)))

    def find_schemas(self, sources: Sequence[Source], options: dict[str, Any]) -> Job[Reply]:
        return self._reply((yield from find_schemas(sources, options["way"])))

    def link(self, sets: Sequence[Source], options: dict[str, Any]) -> Job[Reply]:
        """Make one schema of these descriptor sets and the `.proto` files that the page parsed."""
        from wirebook_explorer.linker.given import link_given

        contents = {source.name: source.read(0, source.size) for source in sets}
        linked = yield from link_given(options["parsed"], contents)
        return self._reply(SchemaView(linked.schema, options["key"], linked.problems))

    def call(self, handle: int | str, action: str, args: dict[str, Any]) -> Job[Reply]:
        view, document = self._view(handle)
        method = getattr(view, action)
        if action != "describe" and not getattr(method, "is_action", False):
            raise TypeError(f"{action} is not an action")
        result = method(**{name: self._resolved(value) for name, value in args.items()})
        if isinstance(result, Generator):
            result = yield from result
        return self._reply(result, document)

    def close(self, document: int) -> None:
        """Free the document of this handle, and every view that came from it."""
        self.release([handle for handle, held in self._views.items() if held.document == document])
        gc.collect()  # Views and lenses refer to each other, and may hold large arrays.

    def release(self, handles: Iterable[int]) -> None:
        """Stop holding these views. One that another view or a lens refers to lives on."""
        for handle in handles:
            self._views.pop(handle, None)

    def _resolved(self, argument: Any) -> Any:
        """`{"$view": handle}` stands for that view."""
        is_view = isinstance(argument, dict) and "$view" in argument
        return self._view(argument["$view"]).view if is_view else argument

    def _view(self, handle: int | str) -> _Held:
        if handle == _SITE:
            return _Held(SchemaView(self._schema), None)
        if handle not in self._views:
            raise InputError("That is no longer open.")
        return self._views[int(handle)]

    def _reply(self, result: object, document: int | None = None) -> Reply:
        encoder = _Encoder(self._unused_handles)
        as_json = json.dumps(encoder.jsonable(result), separators=(",", ":"))
        if isinstance(result, DocumentView):
            document = next(iter(encoder.views))
        self._views |= {handle: _Held(view, document) for handle, view in encoder.views.items()}
        return Reply(as_json, encoder.buffers, list(encoder.views))


class _Encoder:
    """Turns one result into JSON's types, and collects the buffers and views within it."""

    def __init__(self, unused_handles: Iterator[int]) -> None:
        self._unused_handles = unused_handles
        self.buffers: list[bytes] = []
        self.views: dict[int, View] = {}

    def jsonable(self, value: Any) -> Any:
        """Numbers that JavaScript would round, or that JSON lacks, go as strings."""
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int):
            return value if abs(value) <= _LARGEST_SAFE_INTEGER else str(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else json.dumps(value)
        if isinstance(value, dict):
            return {key: self.jsonable(member) for key, member in value.items()}
        if isinstance(value, list | tuple):
            return [self.jsonable(element) for element in value]
        if isinstance(value, View):
            handle = next(self._unused_handles)
            self.views[handle] = value
            identity = {"kind": value.kind, "title": value.title, "handle": handle}
            return identity | self.jsonable(value.describe())
        if names := _field_names(value.__class__):
            return {name: self.jsonable(getattr(value, name)) for name in names}
        if getattr(value, "ndim", None) == 0:
            return self.jsonable(value.item())
        buffer, type = _as_buffer(value)
        self.buffers.append(buffer)
        return {"$buffer": len(self.buffers) - 1, "type": type}


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else []


def _as_buffer(value: Any) -> tuple[bytes, str]:
    """The bytes of an array, and NumPy's name for its type of element."""
    if isinstance(value, bytes | bytearray):
        return bytes(value), "u1"
    if isinstance(value, array):
        integer_kind = "u" if value.typecode.isupper() else "i"
        kind = "f" if value.typecode in "fd" else integer_kind
        return value.tobytes(), f"{kind}{value.itemsize}"
    return value.tobytes(), value.dtype.str[1:].replace("b1", "u1")
