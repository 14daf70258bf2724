"""Finding runs of blocks that are alike, such as the layers of a transformer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, repeat

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.views.graph.folding import Folded


class Repeats:
    """Two blocks are alike if their vertices are, by `Graph.likeness`, and are wired the same.

    Each vertex gets a number that stands for its likeness and for the numbers of its sources. So
    neither names nor the order of vertices in the file matter.
    """

    def __init__(self, folded: Folded) -> None:
        self._folded = folded
        self._numbers: dict[Hashable, int] = {}
        self._of_hidden: dict[int, int] = {}

    def outline(self, block: Sequence[int]) -> Hashable:
        """A key that is equal for blocks that are alike, and costs no reading of the file."""
        ops = self._folded.graph.ops
        return tuple(sorted(ops[vertex] for vertex in block))

    def runs(self, blocks: Sequence[Sequence[int]]) -> Job[list[list[int]]]:
        """Lists of two or more indexes into `blocks`, in which each block feeds the next alone.

        Blocks that lie side by side, as attention's query and key do, are never a run.
        """
        outlines = [self.outline(block) if len(block) > 1 else None for block in blocks]
        if not any(key and count > 1 for key, count in Counter(outlines).items()):
            return []
        index_of = {vertex: index for index, block in enumerate(blocks) for vertex in block}
        feeds = [
            {index_of.get(user, index) for vertex in block for user in self._folded.after(vertex)}
            - {index}
            for index, block in enumerate(blocks)
        ]
        keys: dict[int, Hashable] = {}
        following: dict[int, int] = {}
        for index, outline in enumerate(outlines):
            similar = [other for other in feeds[index] if outline and outlines[other] == outline]
            if len(similar) != 1 or _leads_to(feeds, feeds[index] - {similar[0]}, similar[0]):
                continue
            for each in {index, similar[0]} - keys.keys():
                yield Progress("Comparing blocks", index, len(blocks))
                keys[each] = self._key(blocks[each])
            if keys[index] == keys[similar[0]]:
                following[index] = similar[0]
        fed = Counter(following.values())
        following = {index: other for index, other in following.items() if fed[other] == 1}
        runs = [[index] for index in following if fed[index] != 1]
        for run in runs:
            while run[-1] in following:
                run.append(following[run[-1]])
        return runs

    def _key(self, block: Sequence[int]) -> Hashable:
        folded, inside = self._folded, set(block)
        taken = {vertex: self._taken(vertex) for vertex in block}
        uses = Counter(value for values in taken.values() for value in values)
        numbers: dict[int, int] = {}
        for vertex in self._sources_first(block, inside.__contains__):
            # What comes from outside is known only by how often the block takes it.
            sources = [
                (numbers.get(source), result)
                if source in inside
                else self._hidden_number(source) or -uses[source, result]
                for source, result in taken[vertex]
            ]
            numbers[vertex] = self._number(vertex, sources)
        return tuple(sorted((numbers[v], inside.issuperset(folded.after(v))) for v in block))

    def _taken(self, vertex: int) -> list[tuple[int, Hashable]]:
        """Each source, with which of its results is taken."""
        graph = self._folded.graph
        results = chain(graph.results_taken(vertex), repeat(None))
        return list(zip(graph.sources[vertex], results, strict=False))

    def _hidden_number(self, vertex: int) -> int:
        """That of a constant or of shape arithmetic, which blocks may share; 0 for any other."""
        graph, hidden, numbers = self._folded.graph, self._folded.hidden, self._of_hidden
        for each in self._sources_first([vertex], lambda v: hidden[v] and v not in numbers):
            sources = [numbers.get(source, 0) for source in graph.sources[each]]
            # Exporters store equal weights once, and restate them with Identity.
            is_restated = graph.ops[each] == "Identity"
            numbers[each] = sources[0] if is_restated else self._number(each, sources)
        return numbers.get(vertex, 0)

    def _sources_first(self, starts: Sequence[int], is_wanted: Callable[[int], bool]) -> list[int]:
        """The wanted vertices that lead to these, each after its sources unless in a cycle."""
        order, seen = [], set()
        stack = [(vertex, False) for vertex in reversed(starts)]
        while stack:
            vertex, is_ready = stack.pop()
            if is_ready:
                order.append(vertex)
            elif vertex not in seen and is_wanted(vertex):
                seen.add(vertex)
                stack.append((vertex, True))
                stack += [(source, False) for source in self._folded.graph.sources[vertex]]
        return order

    def _number(self, vertex: int, sources: Sequence[Hashable]) -> int:
        graph = self._folded.graph
        likeness = graph.likeness(vertex)
        key = graph.ops[vertex], likeness, tuple(sources), len(graph.controls.get(vertex, ()))
        return self._numbers.setdefault(vertex if likeness is None else key, len(self._numbers) + 1)


def _leads_to(feeds: list[set[int]], starts: set[int], goal: int) -> bool:
    found, seen = list(starts), set(starts)
    for index in found:  # It grows as it is read.
        if goal in feeds[index]:
            return True
        found += feeds[index] - seen
        seen |= feeds[index]
    return False
