"""Which node of one graph is which of another: by name, and then by structure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from wirebook_explorer.comparing.alignment import unique_pairs
from wirebook_explorer.comparing.graphs import Graph

Key = Callable[[Graph, int], Hashable]


def _both_ways(graph: Graph, index: int) -> Hashable:
    return graph.above[index], graph.below[index]


class Matching:
    def __init__(self, old: Graph, new: Graph, *, by_name: bool) -> None:
        self.old, self.new = old, new
        self.pairs: dict[int, int] = {}
        """From old nodes to new."""
        self.taken: set[int] = set()
        """The new nodes that are paired."""
        if by_name:
            self._pair_unique(lambda graph, n: (graph.labels[n], graph.ops[n]))
        self._pair_unique(_both_ways)
        self._pair_unique(lambda graph, n: graph.above[n])
        self._pair_unique(lambda graph, n: graph.below[n])
        self._spread(self.pairs)
        self._pair_twins()
        if by_name:
            self._pair_unique(lambda graph, n: graph.labels[n])

    def unpaired(self) -> tuple[list[int], list[int]]:
        return (
            [i for i in range(len(self.old)) if i not in self.pairs],
            [j for j in range(len(self.new)) if j not in self.taken],
        )

    def _pair(self, i: int, j: int) -> None:
        self.pairs[i] = j
        self.taken.add(j)

    def _pair_unique(
        self, key: Key, among: tuple[Iterable[int], Iterable[int]] | None = None
    ) -> list[int]:
        """Pair the free nodes whose key no other has. Returns the old ones."""
        some, others = among or self.unpaired()
        olds = [i for i in dict.fromkeys(some) if i not in self.pairs]
        news = [j for j in dict.fromkeys(others) if j not in self.taken]
        if not olds or not news:
            return []
        found = unique_pairs([key(self.old, i) for i in olds], [key(self.new, j) for j in news])
        for i, j in found:
            self._pair(olds[i], news[j])
        return [olds[i] for i, _ in found]

    def _spread(self, paired: Iterable[int]) -> None:
        """Pair the neighbours of paired nodes, where they have the same op."""
        old, new, waiting = self.old, self.new, list(paired)
        for i in waiting:  # It grows as it is read.
            j = self.pairs[i]
            groups = [
                ([old.makers[ours.value]], [new.makers[theirs.value]])
                for ours, theirs in zip(old.inputs[i], new.inputs[j], strict=False)
                if ours.value in old.makers and theirs.value in new.makers
            ]
            groups.append(([n for n, _ in old.users[i]], [n for n, _ in new.users[j]]))
            for group in groups:
                waiting += self._pair_unique(_both_ways, group)
                waiting += self._pair_unique(lambda graph, n: graph.ops[n], group)

    def _pair_twins(self) -> None:
        """Nodes that structure cannot tell apart go in order, each taking its neighbours along."""
        olds, news = self.unpaired()
        twins: defaultdict[Hashable, list[int]] = defaultdict(list)
        for j in reversed(news):
            twins[_both_ways(self.new, j)].append(j)
        for i in olds:
            candidates = twins[_both_ways(self.old, i)]
            while candidates and i not in self.pairs:
                if (j := candidates.pop()) not in self.taken:
                    self._pair(i, j)
                    self._spread([i])
