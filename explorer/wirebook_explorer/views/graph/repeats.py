"""Finding runs of blocks that are alike, such as the layers of a transformer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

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
        sources = folded.graph.sources
        uses = Counter(source for vertex in block for source in sources[vertex])
        # What comes from outside is known only by how often the block takes it.
        numbers = {s: -n for s, n in uses.items() if s not in inside and not folded.hidden[s]}
        self._number_all((s for s in uses if folded.hidden[s]), self._of_hidden, None)
        numbers |= {source: self._of_hidden[source] for source in uses if folded.hidden[source]}
        self._number_all(block, numbers, inside)
        return tuple(sorted((numbers[v], inside.issuperset(folded.after(v))) for v in block))

    def _number_all(
        self, vertices: Iterable[int], numbers: dict[int, int], inside: set[int] | None
    ) -> None:
        """Number these, after their sources among `inside` or, if that is None, the hidden ones."""
        graph, hidden = self._folded.graph, self._folded.hidden
        stack = [(vertex, False) for vertex in vertices][::-1]
        while stack:
            vertex, is_ready = stack.pop()
            sources = graph.sources[vertex]
            own = [hidden[s] if inside is None else s in inside for s in sources]
            if is_ready:
                numbers[vertex] = self._number(vertex, [numbers.get(s, 0) for s in sources], own)
            elif vertex not in numbers:
                numbers[vertex] = 0  # What a cycle that leads back here will find.
                stack.append((vertex, True))
                stack += [(s, False) for s, is_own in zip(sources, own, strict=True) if is_own]

    def _number(self, vertex: int, sources: list[int], own: list[bool]) -> int:
        graph = self._folded.graph
        if self._folded.hidden[vertex] and graph.ops[vertex] == "Identity":
            return sources[0]  # Exporters store equal weights once, and restate them so.
        likeness = graph.likeness(vertex)
        taken = zip(graph.results_taken(vertex), own, strict=False)
        key = (
            graph.ops[vertex],
            likeness,
            tuple(sources),
            tuple(result for result, is_own in taken if is_own),
            len(graph.controls.get(vertex, ())),
        )
        return self._numbers.setdefault(vertex if likeness is None else key, len(self._numbers) + 1)


def _leads_to(feeds: list[set[int]], starts: set[int], goal: int) -> bool:
    found, seen = list(starts), set(starts)
    for index in found:  # It grows as it is read.
        if goal in feeds[index]:
            return True
        found += feeds[index] - seen
        seen |= feeds[index]
    return False
