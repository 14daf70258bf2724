"""One item, opened: its files, its lens, and what is wrong with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Any

from wirebook_explorer.core.jobs import Job, Shared
from wirebook_explorer.core.problems import InputError, Problem, ReadError, distinct
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.items.item import Item
from wirebook_explorer.items.selection import Selection
from wirebook_explorer.lenses import lens_of
from wirebook_explorer.lenses.base import GrowingLens, Lens
from wirebook_explorer.rows.nesting import steps_to
from wirebook_explorer.rows.row_set import RowSet
from wirebook_explorer.rows.shards import Findings, ShardRunner

if TYPE_CHECKING:
    from wirebook_explorer.lenses.models.model import Model
    from wirebook_explorer.tensors.tensor import Tensor

_ROOT_CAUSES = frozenset(
    {"changed", "line-endings", "bad-archive", "truncated", "zero-filled"}
    | {f"bad-{spelling}" for spelling in ("text", "json", "hex", "base64", "decimal", "escaped")}
)


class Document:
    """Opening reads only enough to identify the files; `analyse` reads the rest."""

    def __init__(
        self,
        folder: Folder,
        selection: Selection,
        files: Sequence[File],
        *,
        items: Sequence[Item],
        folder_problems: Sequence[Problem],
        run_shards: ShardRunner,
        correct: Callable[[], Job[Document | None]],
    ) -> None:
        """`items` are all that the folder holds; none if the input is a single file."""
        self.schema, self.folder, self.items = folder.schema, folder, items
        self.item, self.contenders, self.why = selection
        self.files, self.file = files, files[0]
        lens = lens_of(self.file.format)
        has_own_views = self.file.format and self.file.format.lens
        is_joined = lens.conventions.joins or (
            isinstance(self.file, StreamFile) and not has_own_views
        )
        groups = [files] if is_joined else [[file] for file in files]
        self.lenses = [lens(group, folder, run_shards) for group in groups]
        """One, unless a pattern has joined files that are each a whole, such as models."""
        self.lens = self.lenses[0]
        self._lens_of_file = {file: lens for lens in self.lenses for file in lens.files}
        self._folder_problems = folder_problems
        self._correction = Shared(correct)
        self._analysis = Shared(self._analyse)
        self._refusal: Problem | None = None

    @property
    def path(self) -> str | None:
        return self.item.path if self.items else None

    def lens_for(self, file: File) -> Lens:
        """Of any file in the folder."""
        if file not in self._lens_of_file:
            self._lens_of_file[file] = lens_of(file.format)([file], self.folder)
        return self._lens_of_file[file]

    def corrected(self) -> Job[Document | None]:
        """The document to use instead, if a file proves not to be what its name suggested."""
        return self._correction.wait()

    def analyse(self) -> Job[Findings]:
        """Check every field and checksum, and let the lens read what it needs."""
        return self._analysis.wait()

    def read_on(self, more: Sequence[StreamFile]) -> None:
        """Its logs have grown, and `more` have joined them. The next `analyse` reads what's new."""
        assert isinstance(self.lens, GrowingLens)
        self.files = [*self.files, *more]
        self._lens_of_file |= dict.fromkeys(more, self.lens)
        self.lens.read_on(more)
        self._analysis = Shared(self._analyse)

    @property
    def is_analysed(self) -> bool:
        return self._analysis.done

    @property
    def record_count(self) -> int | None:
        """Intact records found so far; None unless the files are streams."""
        if findings := self._analysis.result:
            return findings.records
        return Findings.merged(Findings(file.record_count) for file in self.files).records

    @property
    def problems(self) -> list[Problem]:
        """Those found so far, errors first, and causes before their consequences."""
        findings = self._analysis.result or Findings()
        problems = [
            *self._folder_problems,
            *self.folder.faults(self.item.files),
            *findings.problems,
            *(problem for lens in self.lenses for problem in lens.problems_so_far()),
            *self.item.problems,
        ]
        return sorted(
            distinct(problems), key=lambda p: (p.severity != "error", p.code not in _ROOT_CAUSES)
        )

    def summary(self) -> dict[str, Any]:
        """What the layers and the lens say. `analyse` has reported anything that stops the lens."""
        if self._refusal is None:
            with suppress(InputError):
                return self.file.facts | self.lens.summary()
        return self.file.facts

    def tensors(self) -> Iterator[Tensor]:
        """Those of several models are told apart by their files' names."""
        for lens in self.lenses:
            for tensor in lens.tensors():
                yield tensor if len(self.lenses) == 1 else _within(lens.file.name, tensor)

    def model(self) -> Model:
        """The model that its summary describes. Raises InputError if it is not a model."""
        from wirebook_explorer.lenses.models.lens import BaseModelLens

        if not isinstance(self.lens, BaseModelLens):
            raise InputError(f"Only a model has shapes, and this is {self.file.format_id}.")
        model: Model = self.lens.model
        return model

    def rows(self, path: str | None = None) -> RowSet:
        """Its records, or every message at a path such as `graph.node`. Raises InputError."""
        return self.lens.rows(steps_to(path or "", self.file.message), self.files)

    def verify_files(self) -> Job[None]:
        """Check each against any checksum kept outside it, as in a zip archive."""
        for name in self.item.files:
            with suppress(ReadError):
                yield from self.folder.source(name).verify()

    def _analyse(self) -> Job[Findings]:
        if (yield from self.corrected()):
            raise InputError("Some of the files are not what their names suggested. Try again.")
        parts = []
        for lens in self.lenses:
            parts.append((yield from self._analyse_with(lens)))
        yield from self.verify_files()
        return Findings.merged(parts)

    def _analyse_with(self, lens: Lens) -> Job[Findings]:
        problems = []
        try:
            return (yield from lens.analyse())
        except ReadError:
            pass  # Its source keeps the reason.
        except InputError as refusal:
            self._refusal = Problem.at(lens.file.source, None, "limit", str(refusal))
            problems.append(self._refusal)
        return Findings.merged(Findings(file.record_count) for file in lens.files).with_problems(
            problems
        )


def _within(name: str, tensor: Tensor) -> Tensor:
    renamed = copy(tensor)
    renamed.name = f"{name}/{tensor.name}"
    return renamed
