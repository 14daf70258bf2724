"""Spreading the shards of a large folder over the machine's cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from functools import cache, partial
from pathlib import Path
from typing import Any

from wirebook.api.opening import FileSource
from wirebook.api.schemas import load_schemas
from wirebook_explorer.core.jobs import Job, Progress, finish
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import File

SMALLEST_SPREAD_BYTES = 32 * 2**20
"""Below this, starting processes costs more than it saves."""

_schema = cache(load_schemas)


def spread_over_cores(document: Document, schemas: Path | None, as_: str | None) -> None:
    """Let the document's lens run its per-file work in other processes."""
    document.folder.elsewhere = partial(_offer, document, schemas, as_)


def _offer(
    document: Document,
    schemas: Path | None,
    as_: str | None,
    work: Callable[[File], Job[Any]],
    files: Sequence[File],
) -> Job[list[Any]] | None:
    sources = [document.folder.source(file.name) for file in files]
    paths = [source.path for source in sources if isinstance(source, FileSource)]
    workers = min(len(files), os.cpu_count() or 1)
    if workers < 2 or len(paths) < len(files):
        return None
    if sum(source.size for source in sources) < SMALLEST_SPREAD_BYTES:
        return None
    return _spread(partial(_work_on, work, schemas, as_), files, paths, workers)


def _spread(
    task: Callable[[Path, str], tuple[Any, list[Problem], int | None]],
    files: Sequence[File],
    paths: list[Path],
    workers: int,
) -> Job[list[Any]]:
    pool = ProcessPoolExecutor(workers)
    try:
        futures = [pool.submit(task, p, file.name) for p, file in zip(paths, files, strict=True)]
        while waiting := wait(futures, timeout=0.1).not_done:
            yield Progress("Reading files", len(files) - len(waiting), len(files))
    finally:
        pool.shutdown(cancel_futures=True)
    results = []
    for file, future in zip(files, futures, strict=True):
        result, problems, file.counted_elsewhere = future.result()
        file.found.extend(problems)
        results.append(result)
    return results


def _work_on(
    work: Callable[[File], Job[Any]], schemas: Path | None, as_: str | None, path: Path, name: str
) -> tuple[Any, list[Problem], int | None]:
    document = Document(_schema(schemas), [FileSource(path, name)], as_)
    file = document.file
    result = finish(work(file))
    finish(document.validate(file))
    return result, list(file.problems), file.record_count
