"""One thing that a folder holds, and how the tool that wrote it lays such things out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import UNKNOWN
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.schema.formats import Format

Export = Literal["scalars", "tensors", "records"]


@dataclass(eq=False, kw_only=True)
class Item:
    """A model, a checkpoint, a data set, a set of logs, or a file that is none of these."""

    path: str
    """What `--item` calls it, relative to the input."""
    members: list[str]
    """The files that hold its messages: one, or its shards or runs."""
    format_id: str = UNKNOWN
    format: Format | None = None
    """For a file that is not recognised, the format that its name promises."""
    message: str | None = None
    companions: list[str] = field(default_factory=list)
    """Its other files: data shards, assets, and shards that cannot be read."""
    split: str = ""
    """Such as `train`, if it is one split of a data set."""
    problems: list[Problem] = field(default_factory=list)
    """Those of the set, such as a missing shard."""

    @property
    def files(self) -> list[str]:
        return [*self.members, *self.companions]

    @property
    def is_readable(self) -> bool:
        return self.format_id != UNKNOWN

    def as_json(self) -> dict[str, object]:
        return {"path": self.path, "format": self.format_id, "files": self.files}


class Preferred(NamedTuple):
    """An item that the tool which wrote it would load, in place of some others."""

    item: Item
    over: list[Item]
    why: str
    """A clause that starts with `which`."""


class Conventions:
    """By default an item is one file, and no rule chooses among several."""

    joins: ClassVar[Literal["shards", "runs"] | None] = None
    """Whether files of this format are read as one, and as what."""
    exports: ClassVar[frozenset[Export]] = frozenset()
    """What it holds besides records."""

    def path_of(self, name: str) -> str:
        """What people call the item whose main file is this."""
        return name

    def companions(self, name: str, folder: Folder) -> Iterable[str]:
        """The other files of that item. They may be listed even if they are absent."""
        return ()

    def preferred(self, items: Sequence[Item], folder: Folder) -> Iterable[Preferred]:
        """`items` are all that might be meant, of any format."""
        return ()


class HoldsTensors(Conventions):
    exports: ClassVar[frozenset[Export]] = frozenset({"tensors"})
