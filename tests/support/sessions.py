"""Driving the session as the page does, without a browser."""

import json
from contextlib import suppress

from support.documents import builtin_schema
from wirebook_explorer.browser.session import Session
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource


class Page:
    def __init__(self, files, as_=None, schema=None, **options):
        """`files` is bytes, or a dict of them by name."""
        files = files if isinstance(files, dict) else {"file": files}
        self.session = Session(schema or builtin_schema())
        sources = [BytesSource(data, name) for name, data in files.items()]
        self.document = _revived(finish(self.session.open(sources, {"as": as_} | options)))
        self.tree = self.document["tree"]

    def call(self, view, action, **args):
        return _revived(finish(self.session.call(view["handle"], action, args)))

    def rows(self, view, **args):
        return self.call(view, "rows", start=0, count=200, **args)["rows"]

    def saved(self, download, **filters):
        data, first = b"", True
        while piece := self.call(download, "read", first=first, filters=filters):
            data, first = data + piece, False
        return data

    def visit(self, value, depth=3):
        """Every view within `value`, making those that are made later and opening first rows."""
        if isinstance(value, dict) and "handle" in value:
            yield value
            with suppress(InputError):
                yield from self.visit(self._opened(value) if depth else None, depth - 1)
        children = value.values() if isinstance(value, dict) else value
        for child in children if isinstance(value, dict | list) else ():
            yield from self.visit(child, depth)

    def _opened(self, view):
        match view["kind"]:
            case "later":
                return self.call(view, "make")
            case "download":
                self.call(view, "read", first=True)
            case "table" | "rows":
                rows = self.call(view, "rows", start=0, count=20)["rows"]
                return [self.call(view, "detail", index=row["index"]) for row in rows[:2]]
        return None


def _revived(reply):
    def strict(constant):
        raise ValueError(f"{constant} is not JSON")

    def revive(value):
        return bytes(reply.buffers[value["$buffer"]]) if "$buffer" in value else value

    return json.loads(reply.json, object_hook=revive, parse_constant=strict)
