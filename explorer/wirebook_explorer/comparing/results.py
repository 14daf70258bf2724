"""The differences between two documents. Each has its places, old and then new."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Place

Kind: TypeAlias = Literal["added", "removed", "changed"]
Places: TypeAlias = tuple[Place | None, Place | None]


def kind_of(old: object, new: object) -> Kind:
    """None stands for a side that lacks the thing."""
    return "added" if old is None else "removed" if new is None else "changed"


class Change(NamedTuple):
    """One value that differs. `old` and `new` are JSON values."""

    path: str
    change: Kind
    old: Any
    new: Any
    places: Places = (None, None)


class NodeChange(NamedTuple):
    name: str
    change: Kind
    detail: str
    places: Places


class TensorChange(NamedTuple):
    """`old` and `new` are types with shapes. The figures are None unless numbers were compared."""

    name: str
    change: Kind
    old: str | None
    new: str | None
    places: Places
    new_name: str | None = None
    max_abs_error: float | None = None
    snr_db: float | None = None
    differing: int | None = None
    """How many elements are not within the tolerance."""
    worst_at: list[int] | None = None


class ColumnChange(NamedTuple):
    """`old` and `new` are types."""

    name: str
    change: Kind
    drift: float
    old: str | None
    new: str | None
    histogram: list[tuple[str, float, float]]
    """Each bar's label, and its share of the old values and of the new."""


class SeriesChange(NamedTuple):
    """A logged scalar. `old` and `new` are its last values."""

    run: str
    tag: str
    change: Kind
    old: float | None
    new: float | None
    max_abs_error: float | None
    """At the steps that both have."""


class RecordCounts(NamedTuple):
    old: int
    new: int
    shared: int
    estimated: bool
    """Whether `shared` comes from a sample."""


@dataclass
class Comparison:
    changes: list[Change] = field(default_factory=list)
    has_more_changes: bool = False
    facts: list[Change] = field(default_factory=list)
    """A model's inputs, outputs, opsets and op counts, or a log's runs and hyperparameters."""
    nodes: list[NodeChange] = field(default_factory=list)
    renamed_nodes: int = 0
    new_names: dict[str, str] = field(default_factory=dict)
    """What the new model calls each of the old one's nodes and values."""
    tensors: list[TensorChange] = field(default_factory=list)
    columns: list[ColumnChange] = field(default_factory=list)
    series: list[SeriesChange] = field(default_factory=list)
    records: RecordCounts | None = None
    only_encoding: bool = False
    """Whether they are the same with no tolerance, though their bytes are not."""
    notes: list[str] = field(default_factory=list)
    problems: tuple[list[Problem], list[Problem]] = field(default_factory=lambda: ([], []))
    is_whole: bool = True
    """Whether all of both could be read."""

    @property
    def same(self) -> bool:
        return self.is_whole and not (self.changes or self.tensors or self.facts)

    def as_json(self) -> dict[str, Any]:
        lists = ("changes", "facts", "nodes", "tensors", "columns", "series")
        return {
            "same": self.same,
            "only_encoding": self.only_encoding,
            **{name: _json(getattr(self, name)) for name in lists},
            "more_changes": self.has_more_changes,
            "renamed_nodes": self.renamed_nodes,
            "records": _json(self.records),
            "notes": self.notes,
            "problems": dict(zip(("old", "new"), _json(self.problems), strict=True)),
        }


def _json(value: Any) -> Any:
    if isinstance(value, Place | Problem):
        names = Place.__slots__ if isinstance(value, Place) else Problem.__slots__
        return {name: getattr(value, name) for name in names}
    if hasattr(value, "_asdict"):
        return {name: _json(each) for name, each in value._asdict().items()}
    return list(map(_json, value)) if isinstance(value, list | tuple) else json_scalar(value)
