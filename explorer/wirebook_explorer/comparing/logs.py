"""How two training logs differ in their runs, hyperparameters and scalars."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from wirebook_explorer.comparing.models import changed_facts
from wirebook_explorer.comparing.results import Comparison, SeriesChange, kind_of
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.comparing.values import key_step
from wirebook_explorer.document.document import Document

Series = dict[tuple[str, str], dict[int, float]]
"""By run and tag, the last value that was logged at each step."""


def compare_logs(old: Document, new: Document, tolerance: Tolerance, result: Comparison) -> None:
    """Runs go by name, unless each log has just one."""
    before, after = old.summary(), new.summary()
    runs = before.get("runs", []), after.get("runs", [])
    names = {runs[1][0]: runs[0][0]} if len(runs[0]) == len(runs[1]) == 1 else {}
    result.facts += changed_facts(
        "runs",
        {run: run for run in runs[0]},
        {names.get(run, run): names.get(run, run) for run in runs[1]},
    )
    olds = before.get("hyperparameters", {})
    news = {names.get(run, run): each for run, each in after.get("hyperparameters", {}).items()}
    for run in olds | news:
        path = "hyperparameters" + ("" if names else key_step(run))
        for change in changed_facts(path, olds.get(run, {}), news.get(run, {})):
            are_real = isinstance(change.old, float) and isinstance(change.new, float)
            if not (are_real and tolerance.allows(change.old, change.new)):
                result.facts.append(change)
    changes = _changes(
        _series(old.lens.scalars(), {}), _series(new.lens.scalars(), names), tolerance
    )
    result.series = sorted(changes, key=lambda each: -(each.max_abs_error or 0))


def _series(columns: dict[str, Any] | None, names: dict[str, str]) -> Series:
    series: Series = {}
    lists = [columns[key].tolist() for key in ("run", "tag", "step", "value")] if columns else []
    for run, tag, step, value in zip(*lists, strict=True):
        series.setdefault((names.get(run, run), tag), {})[step] = value
    return series


def _changes(old: Series, new: Series, tolerance: Tolerance) -> Iterator[SeriesChange]:
    for key in old | new:
        before, after = old.get(key, {}), new.get(key, {})
        steps = before.keys() & after.keys()
        errors = [
            abs(before[step] - after[step])
            for step in steps
            if not tolerance.allows(before[step], after[step])
        ]
        if errors or before.keys() != after.keys():
            errors = [math.inf if math.isnan(error) else error for error in errors]
            first, second = (each[max(each)] if each else None for each in (before, after))
            largest = max(errors, default=0.0) if steps else None
            yield SeriesChange(*key, kind_of(first, second), first, second, largest)
