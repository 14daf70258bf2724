"""An opened document as the page sees it."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from wirebook_explorer.core.jobs import Job, Shared
from wirebook_explorer.core.problems import InputError, Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import File
from wirebook_explorer.identify.verdict import rank_messages
from wirebook_explorer.tree import descend, root_item
from wirebook_explorer.tree.selection import selection
from wirebook_explorer.tree.view import TreeView
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.basic import Group, Later, Text

_LIKELY_MESSAGES = 12


class DocumentView(View):
    kind = "document"

    def __init__(self, document: Document) -> None:
        self._document = document
        self._first_tab = Later("Overview", self._overview)
        self._trees: dict[str, TreeView] = {}
        self._size_maps: dict[str, Shared[View]] = {}

    def describe(self) -> dict[str, Any]:
        document = self._document
        file, format, folder = document.file, document.file.format, document.folder
        size = sum(source.size for source in folder.sources.values())
        return {
            "name": file.name,
            "size": size,
            "sizeText": byte_size(size),
            "format": file.format_id,
            "formatTitle": file.title,
            "formatPage": format.page.removesuffix(".md") if format and format.page else None,
            "message": file.message and file.message.full_name,
            "layers": file.layers,
            "alternatives": file.alternatives,
            "reasons": file.reasons,
            "notice": _notice(file),
            "problems": self._problems(),
            "files": [
                {"name": name, "sizeText": byte_size(folder.source(name).size)}
                for name in folder.names
            ],
            "main": file.name,
            "tabs": self._tabs(),
            "tree": self.tree(file.name),
        }

    @action
    def analyse(self) -> Job[dict[str, Any]]:
        """Reading everything may turn up more to show, such as a graph deep in a log."""
        yield from self._document.analyse()
        return self.status() | {"tabs": self._tabs()}

    @action
    def status(self) -> dict[str, Any]:
        return {"problems": self._problems(), "done": self._document.is_analysed}

    @action
    def readings(self) -> dict[str, Any]:
        schema, file = self._document.schema, self._document.file
        ranges = [(0, file.source.size)] if file.stream is None else file.stream.head(4)
        likely = rank_messages(schema, file.source, ranges)[:_LIKELY_MESSAGES]
        return {
            "formats": [{"id": f.id, "title": f.title} for f in schema.formats.values()],
            "likely": [fit.type.full_name for fit in likely],
            "messages": sorted(name for name, m in schema.messages.items() if not m.map_entry),
        }

    @action
    def tree(self, file: str) -> TreeView:
        if file not in self._trees:
            document = self._document
            opened = document.folder.file(file)
            lens = document.lens if opened in document.lens.files else document.lens_for(opened)
            self._trees[file] = TreeView(root_item(opened, lens))
        return self._trees[file]

    @action
    def size_map(self, file: str) -> Job[View]:
        from wirebook_explorer.tree.sizes import size_map

        opened = self._document.folder.file(file)
        return self._size_maps.setdefault(file, Shared(lambda: size_map(opened))).wait()

    @action
    def search(self, file: str, query: str) -> Job[View]:
        from wirebook_explorer.tree.search import search

        return search(self._document.folder.file(file), self.tree(file).root, query)

    @action
    def inspect(self, place: dict[str, Any]) -> dict[str, Any]:
        root = self.tree(place["file"]).root
        item = descend(root, place["start"], place["end"])[1]
        # In bytes that have no structure, such as a data shard, the range asked for says more.
        return selection(item) | ({"place": place} if not root.has_children else {})

    def _tabs(self) -> list[Later]:
        return [self._first_tab, *self._document.lens.tabs()]

    def _overview(self) -> Job[View]:
        try:
            return (yield from self._document.lens.overview()) or Group([])
        except InputError as refusal:
            return Text(str(refusal), "warning")

    def _problems(self) -> list[dict[str, Any]]:
        return [asdict(p) | {"place": self._place_of(p)} for p in self._document.problems]

    def _place_of(self, problem: Problem) -> Place | None:
        name, folder = problem.file or "", self._document.folder
        if problem.offset is None or name not in folder.names:
            return None
        source = folder.file(name).source
        if source.layer != problem.layer:
            return None
        end = source.available(problem.offset + 1)
        return Place(name, max(end - 1, 0), end)


def _notice(file: File) -> str | None:
    if "text" in file.layers:
        return "This file is text format. Offsets and bytes are those of its binary encoding."
    if file.source.layer:
        return f"Offsets and bytes are those of the data inside the {file.source.layer} layer."
    return None
