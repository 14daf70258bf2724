"""Finding vertices in several graphs, by words or by the bytes that are selected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Place
from wirebook_explorer.views.graph.model import Entry, Graph, batches


class Match(NamedTuple):
    entry: Entry
    vertex: int
    name: str
    """The vertex's name, or that of its value which matched."""


def by_words(entries: Sequence[Entry], query: str) -> Job[list[Match]]:
    """The vertices whose name, op or value's name holds every word.

    Exact matches come first, and then those of the earlier entries. A vertex that is drawn in
    several parts of one graph is listed once.
    """
    words, exact = query.casefold().split(), query.casefold().strip()
    ranked: list[tuple[tuple[bool, bool, int, bool], Match]] = []
    first_in: dict[tuple[Entry, str, str], Entry] = {}
    for order, entry in enumerate(entries if words else ()):
        graph = yield from entry.graph.wait()
        for batch in batches(len(graph)):
            yield Progress("Searching", order, len(entries))
            for vertex in batch:
                name, op = _matching_name(graph, vertex, words, exact), graph.ops[vertex]
                if name is None or first_in.setdefault((entry.whole, name, op), entry) is not entry:
                    continue
                is_constant = graph.roles[vertex] == "constant"
                rank = (name.casefold() != exact, op.casefold() != exact, order, is_constant)
                ranked.append((rank, Match(entry, vertex, name)))
    return [match for _, match in sorted(ranked, key=lambda pair: pair[0])]


def _matching_name(graph: Graph, vertex: int, words: list[str], exact: str) -> str | None:
    op, found = graph.ops[vertex].casefold(), None
    for name in (graph.names[vertex], *graph.value_names(vertex)):
        folded = name.casefold()
        if folded == exact:
            return name
        if found is None and all(word in folded or word in op for word in words):
            found = name
    return found


def by_place(entries: Sequence[Entry], place: Place) -> Job[Match | None]:
    """The vertex whose bytes hold a place: in the innermost graph, and else in the earliest."""
    sizes = {e: e.place.end - e.place.start for e in entries if e.place and _holds(e.place, place)}
    for entry in sorted(sizes, key=sizes.__getitem__):
        graph = yield from entry.graph.wait()
        for batch in batches(len(graph), 512):
            yield Progress("Finding the selection", batch.start, len(graph))
            for vertex in batch:
                own = graph.place(vertex)
                # A vertex with no bytes of its own has those of its whole graph.
                if own != entry.place and _holds(own, place):
                    return Match(entry, vertex, graph.names[vertex])
    return None


def _holds(outer: Place, inner: Place) -> bool:
    return outer.file == inner.file and outer.start <= inner.start <= inner.end <= outer.end
