"""Runs in the order of one tag's value, under controls that choose the tag and the order."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.views.base import View, action

_BETTER_WHEN_LOW = re.compile(
    r"loss|err|cost|perplexity|entropy|(?<![a-z])(r?mse|ma[ep]e?|ppl|[wc]er|nll|fid)(?![a-z])",
    re.IGNORECASE,
)


class Order(NamedTuple):
    tag: str
    by_best: bool
    """Otherwise by the last value."""
    lower_is_better: bool
    hidden_runs: frozenset[str]


class Ranking(View):
    kind = "ranking"

    def __init__(
        self, runs: Sequence[str], tags: Sequence[str], rank: Callable[[Order], Job[View]]
    ) -> None:
        self._runs, self._tags, self._rank = runs, tags, rank

    def describe(self) -> dict[str, Any]:
        """A tag's name suggests which way is better, until the user says."""
        tags = [
            {"name": tag, "lowerIsBetter": bool(_BETTER_WHEN_LOW.search(tag))} for tag in self._tags
        ]
        return {"runs": list(self._runs), "tags": tags}

    @action
    def table(
        self, tag: str, by_best: bool, lower_is_better: bool, hidden_runs: list[str]
    ) -> Job[View]:
        return self._rank(Order(tag, by_best, lower_is_better, frozenset(hidden_runs)))
