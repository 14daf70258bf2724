"""Adding up a model's tensors, with its parameters kept apart from everything else."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.tensors.tensor import Tensor

CONSTANTS = "Constants"

INDEX_TYPES = frozenset({"int32", "int64", "bool"})


class Purpose(Enum):
    """What a tensor's values are for. Each value is the label that the overview shows."""

    PARAMETERS = "Parameters"
    OPTIMISER_STATE = "Optimiser state"
    COUNTERS = "Counters and metrics"
    QUANTISATION = "Scales and zero points"
    OTHER = "Other values"


class Usage(NamedTuple):
    """How a model uses a tensor."""

    purpose: Purpose
    unpacked: int | None = None
    """How many weights it holds, if several are packed into each of its elements."""


def usage_by_type(tensor: Tensor) -> Usage:
    """Wide integers and booleans are shapes, axes, indices and masks. The rest are parameters."""
    return Usage(Purpose.OTHER if tensor.dtype in INDEX_TYPES else Purpose.PARAMETERS)


@dataclass(slots=True)
class Total:
    """The tensors of one kind, purpose and data type, added up."""

    kind: str
    purpose: Purpose
    dtype: str
    place: Place
    """Where the first of these tensors is."""
    tensors: int = 0
    values: int = 0
    nbytes: int = 0


class Weights:
    """Totals by kind, purpose and data type, and whatever is wrong with the tensors behind them."""

    def __init__(self) -> None:
        self.totals: dict[tuple[str, Purpose, str], Total] = {}
        self.problems: list[Problem] = []
        self.uncounted = 0
        """How many variables have neither a full shape nor a saved value to take one from."""

    def add(self, kind: str, tensor: Tensor, usage: Usage) -> None:
        """Count a tensor. Strings add to the size, but are not counted as values."""
        is_numeric = tensor.type.is_numeric
        purpose = usage.purpose if is_numeric else Purpose.OTHER
        dtype = f"packed {tensor.dtype}" if usage.unpacked else tensor.dtype
        key = (kind, purpose, dtype)
        if key not in self.totals:
            self.totals[key] = Total(*key, tensor.place)
        total = self.totals[key]
        total.tensors += 1
        total.values += (usage.unpacked or tensor.count) if is_numeric else 0
        total.nbytes += tensor.nbytes

    @property
    def learnt(self) -> list[Total]:
        """The totals that count as parameters."""
        return [total for total in self.totals.values() if total.purpose is Purpose.PARAMETERS]

    @property
    def parameters(self) -> int:
        return sum(total.values for total in self.learnt)

    @property
    def nbytes(self) -> int:
        """The size of the parameters."""
        return sum(total.nbytes for total in self.learnt)

    @property
    def apart(self) -> dict[Purpose, int]:
        """How many values there are for each purpose other than being parameters."""
        counts: Counter[Purpose] = Counter()
        for total in self.totals.values():
            counts[total.purpose] += total.values
        del counts[Purpose.PARAMETERS]
        return {purpose: counts[purpose] for purpose in Purpose if counts[purpose]}

    def summary(self) -> dict[str, Any]:
        """The counts as `inspect` prints them. What a model has none of is left out."""
        summary: dict[str, Any] = {"parameters": self.parameters}
        if apart := self.apart:
            summary["not_parameters"] = {key.name.lower(): count for key, count in apart.items()}
        if self.uncounted:
            summary["uncounted_variables"] = self.uncounted
        return summary
