"""Exercising the parser while the visitor is still choosing a file.

A browser optimises Python's own WebAssembly by guessing from what has run so far, and compiles it
afresh whenever a guess fails. It settles after a handful of tries, each of which slows whatever is
running by half a second. Here they slow nothing.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from time import monotonic

from wirebook_explorer.browser.session import Session
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.schema.model import Schema

_SECONDS = 1.5
_NUMPY_ROUNDS = 1200


def rehearse(schema: Schema, is_wanted: Callable[[], bool]) -> Job[None]:
    """Explore the schemas' own descriptors, for a moment or until it is no longer wanted."""
    deadline, job = monotonic() + _SECONDS, _explore(schema)
    while is_wanted() and monotonic() < deadline:
        progress = next(job, None)
        if progress is None:
            return
        yield progress


def _explore(schema: Schema) -> Job[None]:
    _mix_numbers()
    yield from _call_numpy(schema.descriptors)
    session = Session(schema)
    opened = yield from session.open(
        [BytesSource(schema.descriptors, "schemas")], {"as": "protobuf"}
    )
    document = json.loads(opened.json)
    for view, action, arguments in (
        (document["tabs"][0], "make", {}),
        (document["tree"], "rows", {"start": 0, "count": 20}),
        (document, "analyse", {}),
        (document, "size_map", {"file": "schemas"}),
        (document, "search", {"file": "schemas", "query": "name"}),
    ):
        yield from session.call(view["handle"], action, arguments)


def _mix_numbers() -> list[tuple[float, ...]]:
    """Python does each of these through a pointer, which the browser would take to be constant."""
    return [
        (n & 1, n | 1, n ^ 1, n + 0.5, n - 0.5, n * 0.5, n / 0.5, 0.5 + n, 0.5 * n, 0.5 / n)
        for n in range(1, 256)
    ]


def _call_numpy(data: bytes) -> Job[None]:
    """Many calls on few numbers, since it is the way into NumPy that is slow until optimised."""
    import numpy as np

    from wirebook_explorer.wire.columns.numbers import varint_runs

    array = np.resize(np.frombuffer(data, np.uint8), 1024)
    starts = np.arange(0, 960, 32, dtype=np.intp)
    for _ in range(_NUMPY_ROUNDS):
        varint_runs(array, starts, starts + 16)
        yield Progress("Calling NumPy")
