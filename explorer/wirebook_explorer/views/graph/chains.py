"""Making a plan cheap and safe to lay out, and estimating what it will still cost.

The layout library slows with every node and with every layer that an edge crosses, and it recurses
once per layer. Models are mostly straight runs, so each run goes to it as one tall block.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from wirebook_explorer.core.limits import MAX_DRAWN_LAYERS

Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Arrangement:
    chains: list[list[int]]
    """Every box, in runs that are drawn straight down."""
    back: set[Pair]
    """The edges to turn round so that no cycle remains."""
    cost: float
    """About how many boxes and edge segments the layout has to place."""


def arrange(count: int, edges: Collection[Pair]) -> Arrangement:
    """`edges` join distinct boxes, numbered below `count`."""
    order = _flow_order(count, edges)
    position = {box: index for index, box in enumerate(order)}
    back = {(a, b) for a, b in edges if position[a] > position[b]}
    forward = {(b, a) if (a, b) in back else (a, b) for a, b in edges}
    chains = _chains(order, forward)
    chain_of = {box: index for index, chain in enumerate(chains) for box in chain}
    links = sorted((chain_of[a], chain_of[b]) for a, b in forward if chain_of[a] != chain_of[b])
    return Arrangement(chains, back, _cost(len(chains), links))


def _flow_order(count: int, edges: Collection[Pair]) -> list[int]:
    """A topological order, but for the edges that close cycles."""
    after: list[list[int]] = [[] for _ in range(count)]
    for source, target in edges:
        after[source].append(target)
    targets = {target for _, target in edges}
    seen, finished = [False] * count, []
    for root in sorted(range(count), key=targets.__contains__):
        stack = [] if seen[root] else [(root, iter(after[root]))]
        seen[root] = True
        while stack:
            current, successors = stack[-1]
            following = next((box for box in successors if not seen[box]), None)
            if following is None:
                finished.append(current)
                stack.pop()
            else:
                seen[following] = True
                stack.append((following, iter(after[following])))
    return finished[::-1]


def _chains(order: list[int], edges: set[Pair]) -> list[list[int]]:
    """The unbranched runs, in flow order, so that an edge between two leads to the later one."""
    leaving, arriving = [0] * len(order), [0] * len(order)
    previous: dict[int, int] = {}
    for source, target in edges:
        leaving[source] += 1
        arriving[target] += 1
        previous[target] = source
    chains: list[list[int]] = []
    ending_at: dict[int, list[int]] = {}
    for box in order:
        if arriving[box] == 1 and leaving[previous[box]] == 1:
            chain = ending_at.pop(previous[box])
        else:
            chain = []
            chains.append(chain)
        chain.append(box)
        ending_at[box] = chain
    return chains


def _cost(count: int, links: list[Pair]) -> float:
    """The blocks, plus the layers that each link spans. `links` are sorted and lead onwards."""
    layers = [0] * count
    for source, target in links:
        layers[target] = max(layers[target], layers[source] + 1)
    if max(layers, default=0) >= MAX_DRAWN_LAYERS:
        return float("inf")
    # The layout moves a block down to just above its first consumer, unless that adds length.
    arriving = Counter(target for _, target in links)
    for source, group in groupby(reversed(links), key=itemgetter(0)):
        below = [layers[target] for _, target in group]
        if len(below) >= arriving[source]:
            layers[source] = min(below) - 1
    return count + sum(layers[target] - layers[source] for source, target in links)
