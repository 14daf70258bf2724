"""What `Document.query` and `Document.stats` do."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError, Problem
from wirebook_explorer.document.document import Document
from wirebook_explorer.rows.queries.answers import python_rows
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.queries.query import Query
from wirebook_explorer.rows.statistics.gathering import gather, limits_met
from wirebook_explorer.rows.statistics.report import report


def query(
    document: Document,
    rows: str | None,
    where: str | None,
    select: str | Sequence[str] | None,
    limit: int | None,
) -> Iterator[Any]:
    """Mistakes are raised at once, and not by the first row."""
    if limit is not None and limit < 0:
        raise InputError("The limit cannot be negative.")
    select = [select] if isinstance(select, str) else select or ()
    asked = Query(document.rows(rows), document.lens.run_shards, where, select, limit)
    finish(asked.prepare())

    def answer() -> Iterator[Any]:
        yield from python_rows(asked)
        if asked.count != limit:
            finish(document.verify_files())
        _warn(document, asked.problems, stacklevel=3)

    return answer()


def stats(
    document: Document, rows: str | None, where: str | None, by: str | None
) -> dict[str, Any]:
    passes = Passes(document.rows(rows), document.lens.run_shards)
    statistics = finish(gather(passes, where, by))
    finish(document.verify_files())
    _warn(document, [*passes.problems, *limits_met(statistics)], stacklevel=4)
    return report(statistics, passes.rows.shape, by)


def _warn(document: Document, met: list[Problem], stacklevel: int) -> None:
    """Of the first error, and of each warning that is about the question and not a file."""
    errors = (problem for problem in (*document.problems, *met) if problem.severity == "error")
    texts = [problem.message for problem in met if problem.code in ("no-value", "limit")]
    if error := next(errors, None):
        texts.insert(
            0, f"Only what survives is given; `problems` lists the damage. {error.message}"
        )
    for text in texts:
        warnings.warn(text, stacklevel=stacklevel)
