"""What the browser's worker talks to: one open document, and the views it has handed out."""

from __future__ import annotations

import gc
import json
import math
from array import array
from collections.abc import Generator, Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeAlias

from wirebook_explorer.browser.document_view import DocumentView
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Source
from wirebook_explorer.document.document import Document
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.views.base import View

Reply: TypeAlias = tuple[str, list[Any]]
"""JSON, and the buffers that each `{"$buffer": index, "type": "f8"}` in it stands for."""

_LARGEST_SAFE_INTEGER = 2**53 - 1


class Session:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._views: dict[int, View] = {}
        self._handles: dict[View, int] = {}
        self._last_handle = 0

    @property
    def is_open(self) -> bool:
        return bool(self._views)

    def open(self, sources: Iterable[Source], as_: str | None = None) -> Job[Reply]:
        """Close what is open, and open these files."""
        yield from ()
        if self.is_open:
            self._views, self._handles = {}, {}
            gc.collect()  # Views and lenses refer to each other, and may hold large arrays.
        return self._reply(DocumentView(Document(self._schema, sources, as_)))

    def call(self, handle: int, action: str, args: dict[str, Any]) -> Job[Reply]:
        if handle not in self._views:
            raise InputError("That file is no longer open.")
        method = getattr(self._views[handle], action)
        if action != "describe" and not getattr(method, "is_action", False):
            raise TypeError(f"{action} is not an action")
        result = method(**args)
        return self._reply((yield from result) if isinstance(result, Generator) else result)

    def _reply(self, result: object) -> Reply:
        buffers: list[Any] = []
        return json.dumps(self._jsonable(result, buffers), separators=(",", ":")), buffers

    def _jsonable(self, value: Any, buffers: list[Any]) -> Any:
        """Numbers that JavaScript would round, or that JSON lacks, go as strings."""
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int):
            return value if abs(value) <= _LARGEST_SAFE_INTEGER else str(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else json.dumps(value)
        if isinstance(value, dict):
            return {key: self._jsonable(item, buffers) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._jsonable(item, buffers) for item in value]
        if isinstance(value, View):
            identity = {"kind": value.kind, "title": value.title, "handle": self._handle(value)}
            return identity | self._jsonable(value.describe(), buffers)
        if names := _field_names(value.__class__):
            return {name: self._jsonable(getattr(value, name), buffers) for name in names}
        if getattr(value, "ndim", None) == 0:
            return self._jsonable(value.item(), buffers)
        buffer, type = _as_buffer(value)
        buffers.append(buffer)
        return {"$buffer": len(buffers) - 1, "type": type}

    def _handle(self, view: View) -> int:
        """Never reused, so a late request about a closed file cannot reach the next one."""
        if view not in self._handles:
            self._last_handle += 1
            self._handles[view], self._views[self._last_handle] = self._last_handle, view
        return self._handles[view]


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else []


def _as_buffer(value: Any) -> tuple[bytes, str]:
    if isinstance(value, bytes | bytearray):
        return bytes(value), "u1"
    if isinstance(value, array):
        kind = "f" if value.typecode in "fd" else "u" if value.typecode.isupper() else "i"
        return value.tobytes(), f"{kind}{value.itemsize}"
    return value.tobytes(), value.dtype.str[1:].replace("b1", "u1")
