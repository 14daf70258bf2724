"""What a lens can say about a file. Every method has a default that says nothing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from wirebook_explorer.core.jobs import Job, instant
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.items.item import Conventions
from wirebook_explorer.rows.nesting import Step
from wirebook_explorer.rows.readers import Reader
from wirebook_explorer.rows.row_set import RowSet
from wirebook_explorer.rows.shards import Findings, ShardRunner, check_messages, run_here
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.tensors.tensor import Tensor


def fields_of(message: str, names: str) -> tuple[str, ...]:
    """For `Lens.needs`: the full names of a message's fields, or an enum's values, given spaced."""
    return tuple(f"{message}.{name}" for name in names.split())


class Lens:
    """Making one reads nothing."""

    needs: ClassVar[tuple[str, ...]] = ()
    """Every field, oneof and enum value it asks for by name. The build fails without one."""
    checks: ClassVar[Mapping[str, Callable[[Node], bool]]] = {}
    """Recognition rules that `formats.toml` can name but not express."""
    conventions: ClassVar[Conventions] = Conventions()
    """How files of its format lie in a folder."""

    def __init__(
        self, files: Sequence[File], folder: Folder, run_shards: ShardRunner = run_here
    ) -> None:
        """There are several `files` only if its conventions join them."""
        self.files, self.file, self.folder, self.run_shards = files, files[0], folder, run_shards
        self.choices = Choices()
        """How the user reads those fields of its files that no schema describes."""

    def overview(self) -> Job[View | None]:
        """The first screen. It must not wait for `analyse`, or need NumPy."""
        yield from ()
        return None

    def tabs(self) -> list[Later]:
        return []

    def size_maps(self) -> Job[list[Later]]:
        """Ways to divide its first file's bytes that say more than the paths of its fields."""
        return instant([])

    def analyse(self) -> Job[Findings]:
        """Check every message, and read what the views need. It runs behind the first screen."""
        return self.run_shards.each(check_messages, self.files)

    def problems_so_far(self) -> list[Problem]:
        """Those that are known before `analyse` has ended."""
        return [problem for file in self.files for problem in file.problems]

    def summary(self) -> dict[str, Any]:
        """The facts that `inspect` prints, as JSON values. Called after `analyse`."""
        return {}

    def one_line(self, node: Node) -> str | None:
        """A message on one line, in its users' notation. Called for each row of the tree."""
        return None

    def detail(self, node: Node) -> View | None:
        """A richer view of a message selected in the tree, such as a tensor's values."""
        return None

    def held(self, ancestors: Sequence[Node], field: Field) -> Message | None:
        """The message in a bytes field of `ancestors[-1]`, where that depends on its context."""
        return None

    def reader(self, type: Message) -> Reader | None:
        """For rows of this type, if they go by other names than their fields."""
        return None

    def rows(self, steps: tuple[Step, ...] = (), files: Sequence[File] = ()) -> RowSet:
        """The records of its files, or of these, or the messages that the steps lead to in them."""
        return RowSet(files or self.files, steps, self.choices, self.reader)

    def tensors(self) -> Iterator[Tensor]:
        """Every tensor, unread, under a name of its own. Called after `analyse`."""
        return iter(())

    def scalars(self) -> dict[str, Any] | None:
        """The arrays `run`, `tag`, `step`, `wall_time` and `value`. Called after `analyse`."""
        return None

    def export(self, what: Literal["scalars", "records"], suffix: str) -> Iterator[Piece] | None:
        """The file to save as `.csv` or `.jsonl`, or None to leave it to the generic export."""
        return None


class GrowingLens(Lens, ABC):
    """A lens whose views take in records that are written after it has read its files."""

    @abstractmethod
    def read_on(self, more: Sequence[StreamFile]) -> None:
        """Have the next `analyse` read `more` files, and the rest of any that is not complete."""
