"""A tensor's statistics and histogram, worded for the page."""

from __future__ import annotations

from typing import Any

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.wording import counted, rounded
from wirebook_explorer.tensors.statistics import Occurrences, Statistics, histogram
from wirebook_explorer.tensors.tensor import Tensor, shape_text


def exact(tensor: Tensor, value: float) -> str:
    """One of a tensor's values as the grid spells it. A complex number's magnitude is rounded."""
    return rounded([value])[0] if tensor.type.kind == "complex" else tensor.type.spelt(value)


def figures(tensor: Tensor, statistics: Statistics) -> list[dict[str, Any]]:
    """Each has a `label` and a `text`; one that counts bad values also says where the first is."""
    measured = ""
    if tensor.type.kind == "complex":
        measured = " |z|"
    elif not tensor.type.is_numeric:
        measured = " length"
    _, mean, _ = rounded([statistics.minimum, statistics.mean, statistics.maximum])
    texts = {
        "Min": exact(tensor, statistics.minimum),
        "Max": exact(tensor, statistics.maximum),
        "Mean": mean,
        "Deviation": rounded([statistics.deviation])[0],
    }
    found: list[dict[str, Any]] = [
        {
            "label": label if label == "Deviation" else label + measured,
            "text": text if statistics.finite else "none",
        }
        for label, text in texts.items()
    ]
    found.append(
        {"label": "Zeros" if tensor.type.is_numeric else "Empty", "text": f"{statistics.zeros:,}"}
    )
    if tensor.type.kind in ("float", "complex"):
        found.append(_occurrences(tensor, "NaN", statistics.nan))
        found.append(_occurrences(tensor, "Infinite", statistics.infinite))
    return found


def _occurrences(tensor: Tensor, label: str, found: Occurrences) -> dict[str, Any]:
    figure: dict[str, Any] = {"label": label, "text": f"{found.count:,}"}
    if found.first is not None:
        at = tensor.coordinates(found.first)
        figure["first"] = {"at": at, "text": shape_text(at)}
    return figure


def bars(tensor: Tensor, statistics: Statistics) -> Job[dict[str, Any]]:
    bins = yield from histogram(tensor, statistics)
    edges = [edge for low, high, _ in bins for edge in (low, high)]
    text = dict(zip(edges, rounded(edges), strict=True))
    found = [
        {
            "range": text[low] if low == high else f"{text[low]} to {text[high]}",
            "count": float(size),
            "text": counted(size, "value"),
        }
        for low, high, size in bins
    ]
    measured = ""
    if tensor.type.kind == "complex":
        measured = "Magnitude "
    elif not tensor.type.is_numeric:
        measured = "Length "
    ticks = _ticks(statistics.minimum, statistics.maximum)
    return {"bars": found, "ticks": rounded(ticks), "of": measured}


def _ticks(low: float, high: float) -> list[float]:
    """The ends of the range and, for floats, its middle."""
    if low >= high:
        return [low]
    if isinstance(low, int):
        return [low, high]
    return [low, low / 2 + high / 2, high]
