"""A document's changes as the page sees them: undo, redo and saving."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.source import Place
from wirebook_explorer.editing.history import Change, History
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.tree.edits.editor import editor_of
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.basic import Download

Reopen = Callable[[History, Change], Job[View]]
"""Gives the document that a history leads to. The change is the one just made or undone."""


class EditsView(View):
    """Making one lets the items of the file's tree be edited."""

    kind = "edits"

    def __init__(self, file: File, root: TreeItem, reopen: Reopen) -> None:
        self._file, self._root, self._reopen = file, root, reopen
        self._history = History(file)
        self._place: Place | None = None
        root.context.editor_of = lambda item: editor_of(item, self._apply)

    def resume(self, history: History, latest: Change) -> Job[None]:
        """Take over from the document that this one replaces, and find what was changed."""
        self._history, file, item = history, self._file, self._root
        if isinstance(file, StreamFile) and latest.route:
            for progress in file.stream.index():
                if file.stream.part_count > latest.route[0]:
                    break
                yield progress
        for index in latest.route:
            if index >= len(item.children):
                break
            item = item.children[index]
        self._place = item.place if item.parent else None

    def describe(self) -> dict[str, Any]:
        name = self._file.name.rpartition("/")[2] or "message.binpb"
        return {
            "canUndo": bool(self._history.done),
            "canRedo": bool(self._history.undone),
            "isEmpty": not self._file.source.available(1),
            "place": self._place,
            "file": Download("Save file", name, self._chunks),
            "editor": self._root.context.editor_of(self._root),
        }

    @action
    def undo(self) -> Job[View]:
        return self._reopen(self._history.after_undo(), self._history.done[-1])

    @action
    def redo(self) -> Job[View]:
        return self._reopen(self._history.after_redo(), self._history.undone[-1])

    @action
    def mark_saved(self) -> None:
        self._history = self._history.after_saving()

    def _apply(self, change: Change) -> Job[View]:
        return self._reopen(self._history.after(change), change)

    def _chunks(self) -> Iterator[bytes]:
        stored = self._file.stored
        return stored.chunks(0, stored.size)
