"""The changes made to a file since it was opened, which can be undone and redone."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from wirebook_explorer.core.source import Source
from wirebook_explorer.editing.draft import Draft
from wirebook_explorer.identify.files import File

_RECORD = re.compile(r"\[(\d+)\]")


class Change(NamedTuple):
    """As `Draft.change` takes it, except that a record has the index that it had at the time."""

    path: str
    text: str | None
    route: tuple[int, ...] = ()
    """The child indexes that lead, in the file's tree, to what is selected afterwards."""


@dataclass(frozen=True)
class History:
    """It keeps changes and not copies, so that a long one of a large file costs no memory."""

    original: File
    done: tuple[Change, ...] = ()
    undone: tuple[Change, ...] = ()
    """The next to be redone is last."""
    saved: tuple[Change, ...] = ()
    """What had been done when the file was last saved."""

    @property
    def is_unsaved(self) -> bool:
        return self.done != self.saved

    def after(self, change: Change) -> History:
        return replace(self, done=(*self.done, change), undone=())

    def after_undo(self) -> History:
        return replace(self, done=self.done[:-1], undone=self.undone + self.done[-1:])

    def after_redo(self) -> History:
        return replace(self, done=self.done + self.undone[-1:], undone=self.undone[:-1])

    def after_saving(self) -> History:
        return replace(self, saved=self.done)

    def source(self) -> Source:
        """The file as it now is, inside its layers. Raises InputError if a change is refused."""
        draft, removed = Draft(self.original), list[int]()
        for path, text, _ in self.done:
            if record := _RECORD.match(path):
                index, rest = int(record[1]), path[record.end() :]
                for gone in sorted(removed):
                    index += gone <= index
                path = f"[{index}]{rest}"
                if text is None and not rest:
                    removed.append(index)
            draft.change(path, text)
        return draft.source()
