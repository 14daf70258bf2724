"""Many tensors at once: the list, the totals by type, and the check for NaN and infinity."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.tensors.tensor import Tensor, shape_text
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Export, Group, Later, Text
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.tensor.view import TensorView

if TYPE_CHECKING:
    from wirebook_explorer.tensors.statistics import Occurrences, Statistics

_NAME = Column("Name", code=True, names=True, width=34)
_KEY = Column("Key", code=True, names=True, width=30)
_TYPE = Column("Type", code=True, width=9)
_SHAPE = Column("Shape", code=True, width=16)


def tensor_list(tensors: Sequence[Tensor]) -> View:
    if not tensors:
        return Text("There are no tensors in this file.", "note")

    def write() -> Iterator[Piece]:
        from wirebook_explorer.tensors.export import write_npz

        return write_npz(tensors)

    check = Later("Check for NaN and infinity", lambda: check_all(tensors), "opened")
    views: list[View] = [Group([Export("Save all as .npz", "tensors.npz", write), check], "row")]
    if lacking := sum(not tensor.is_sound for tensor in tensors):
        note = f"The .npz leaves out {counted(lacking, 'tensor')} whose values cannot all be read."
        views.append(Text(note, "warning"))
    return Group([*views, tensor_table(tensors)], "fill")


def tensor_table(tensors: Sequence[Tensor], title: str = "") -> Table:
    largest = max((tensor.nbytes for tensor in tensors), default=0) or 1
    has_variables = any(tensor.variable for tensor in tensors)

    def row(index: int) -> Row:
        tensor = tensors[index]
        shape = Cell(shape_text(tensor.shape), order=tensor.count)
        size = Cell(byte_size(tensor.nbytes), order=tensor.nbytes, share=tensor.nbytes / largest)
        names = [tensor.variable or tensor.name, tensor.name] if has_variables else [tensor.name]
        return Row([*names, tensor.dtype, shape, size, values_cell(tensor)], tensor.place)

    size, values = Column("Size", numeric=True, width=9), Column("Values", code=True, width=30)
    return Table(
        title,
        [_NAME, *([_KEY] if has_variables else []), _TYPE, _SHAPE, size, values],
        len(tensors),
        row,
        detail=lambda index: TensorView(tensors[index]),
        search_text=lambda index: _search_text(tensors[index]),
    )


def _search_text(tensor: Tensor) -> str:
    return f"{tensor.variable}\n{tensor.name}\n{tensor.label}"


def values_cell(tensor: Tensor) -> Cell:
    preview = tensor.preview()
    if tensor.problem and (tensor.problem.severity == "error" or not tensor.is_complete):
        return Cell(tensor.problem.code.replace("-", " "), warning=True)
    return Cell(tensor.storage if preview == tensor.label else preview)


def totals_by_type(tensors: Sequence[Tensor]) -> Table:
    groups: dict[str, list[Tensor]] = defaultdict(list)
    for tensor in tensors:
        groups[tensor.dtype].append(tensor)
    sizes = {label: sum(tensor.nbytes for tensor in group) for label, group in groups.items()}
    total, rows = sum(sizes.values()) or 1, []
    for label in sorted(sizes, key=sizes.__getitem__, reverse=True):
        group, size = groups[label], sizes[label]
        share = Cell(byte_size(size), order=size, share=size / total)
        rows.append(Row([label, len(group), sum(t.count for t in group), share], group[0].place))
    figures = [Column(title, numeric=True, width=10) for title in ("Tensors", "Values", "Size")]
    return Table.of("By type", [_TYPE, *figures], rows)


def check_all(tensors: Sequence[Tensor]) -> Job[View]:
    """The verdict, and a row for each tensor that holds a value that is not finite."""
    from wirebook_explorer.tensors.statistics import measure

    floats = [tensor for tensor in tensors if tensor.type.kind in ("float", "complex")]
    total, done = sum(tensor.stored_bytes + 1 for tensor in floats), 0
    flagged: list[tuple[Tensor, Statistics]] = []
    for tensor in floats:
        job = measure(tensor)
        statistics = yield from _within(job, done, tensor.stored_bytes + 1, total)
        done += tensor.stored_bytes + 1
        if statistics.nan.count or statistics.infinite.count:
            flagged.append((tensor, statistics))
    views: list[View] = [_verdict(len(flagged), floats)]
    if lacking := sum(not tensor.is_complete for tensor in floats):
        note = f"Values that cannot be read were not checked, in {counted(lacking, 'tensor')}."
        views.append(Text(note, "warning"))
    if flagged:
        views.append(_flagged_table(flagged))
    return Group(views)


def _within(job: Job[Statistics], before: int, share: int, total: int) -> Job[Statistics]:
    """A job whose progress is reported as one share of a larger whole."""
    while True:
        try:
            _, done, whole = next(job)
        except StopIteration as stop:
            statistics: Statistics = stop.value
            return statistics
        yield Progress("Checking tensors", before + share * done // (whole or done + 1), total)


def _verdict(flagged: int, floats: Sequence[Tensor]) -> Text:
    checked = counted(
        sum(t.available > 0 or t.is_complete for t in floats), "floating-point tensor"
    )
    if flagged:
        return Text(f"Found NaN or infinity in {flagged:,} of {checked}.", "warning")
    if not floats:
        return Text("No tensor here is of a type that can hold NaN or infinity.")
    values = counted(sum(tensor.available for tensor in floats), "value")
    return Text(f"No NaN or infinity among {values} in {checked}.")


def _flagged_table(flagged: Sequence[tuple[Tensor, Statistics]]) -> Table:
    def row(index: int) -> Row:
        tensor, statistics = flagged[index]
        found = [_found_cell(tensor, each) for each in (statistics.nan, statistics.infinite)]
        return Row([tensor.name, *found], tensor.place)

    def detail(index: int) -> View:
        tensor, _ = flagged[index]
        return TensorView(tensor)

    columns = [Column("Name", code=True, names=True, width=24), Column("NaN"), Column("Infinite")]
    return Table("", columns, len(flagged), row, detail=detail)


def _found_cell(tensor: Tensor, found: Occurrences) -> Cell:
    if found.first is None:
        return Cell("none", order=0)
    text = f"{found.count:,}"
    if tensor.shape:
        text += f", first at {shape_text(tensor.coordinates(found.first))}"
    return Cell(text, place=tensor.place_of(found.first), order=found.count, warning=True)
