"""What a lens can say about a file. Every method has a default that says nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.identify.files import File, Folder
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.tensors.tensor import Tensor


def fields_of(message: str, names: str) -> tuple[str, ...]:
    """For `Lens.needs`: the full names of a message's fields, or an enum's values, given spaced."""
    return tuple(f"{message}.{name}" for name in names.split())


class Lens:
    """Making one reads nothing. It reports problems by adding them to `file.found`."""

    needs: ClassVar[tuple[str, ...]] = ()
    """Every field, oneof and enum value it asks for by name. The build fails without one."""

    checks: ClassVar[Mapping[str, Callable[[Node], bool]]] = {}
    """Recognition rules that `formats.toml` can name but not express."""

    joins_files: ClassVar[bool] = False
    """Whether it reads all the opened files of its format as one: shards, or runs."""

    validates_records: ClassVar[bool] = False
    """Whether `analyse` calls `File.validate_record` on each record its fast path cannot take."""

    def __init__(self, file: File, folder: Folder) -> None:
        self.file, self.folder = file, folder
        self.files = folder.like(file) if self.joins_files else [file]

    def overview(self) -> Job[View | None]:
        """The first screen. It must not wait for `analyse`, or need NumPy."""
        yield from ()
        return None

    def tabs(self) -> list[Later]:
        return []

    def analyse(self) -> Job[None]:
        """Work over the whole input, which runs once, behind the first screen."""
        yield from ()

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

    def tensors(self) -> Iterator[Tensor]:
        """Every tensor, unread, under a name of its own. Called after `analyse`."""
        return iter(())

    def scalars(self) -> dict[str, Any] | None:
        """The arrays `run`, `tag`, `step`, `wall_time` and `value`. Called after `analyse`."""
        return None

    def export(
        self, what: Literal["scalars", "records"], suffix: str
    ) -> Iterator[bytes | Progress] | None:
        """The file to save as `.csv` or `.jsonl`, or None to leave it to the generic export."""
        return None
