"""Scopes: the nested parts of a graph, each known by a path such as `encoder/layer.3/attention`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

DEEPEST = 32
"""The most levels in a path."""

_NUMBERED_START = re.compile(r"[a-z]_?\d+[a-z]?(?<!conv\dd)(?=_[\d_]*[a-z])", re.IGNORECASE)
"""It ends after `block_7` in `block_7_expand`, but finds nothing in `conv2d_transpose`."""
_LONGEST_NAME = 200


def parent(path: str) -> str:
    """The scope around a scope, or the one that a vertex's name begins with."""
    return path.lstrip("/").rpartition("/")[0]


def holds(scope: str, path: str) -> bool:
    """Whether a path is this scope, or lies inside it."""
    return not scope or path == scope or path.startswith(f"{scope}/")


def common(paths: Iterable[str]) -> str:
    """The innermost scope that holds them all."""
    levels = zip(*(path.split("/") for path in set(paths)), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def nested(paths: list[str]) -> list[str]:
    """The same paths, with a level added for siblings whose names begin with one numbered word.

    Keras has no scope for a block of layers, and calls them `block_7_expand` and `block_7_add`.
    Levels beyond a great depth are dropped.
    """
    split = {path: path.split("/")[:DEEPEST] for path in set(paths)}
    scopes = {(*names[:at], name) for names in split.values() for at, name in enumerate(names)}
    starts = {name: _numbered_starts(name) for name in {scope[-1] for scope in scopes}}
    sharing = Counter((*scope[:-1], start) for scope in scopes for start in starts[scope[-1]])

    def deepened(names: list[str]) -> Iterable[str]:
        for at, name in enumerate(names):
            yield from (start for start in starts[name] if sharing[*names[:at], start] > 1)
            yield name

    deeper = {path: "/".join(deepened(names)) for path, names in split.items()}
    return [deeper[path] for path in paths]


def title(path: str, within: str = "", separator: str = "/") -> str:
    """A scope's name as seen from inside another, without the words that its levels repeat.

    `layer1/layer1.0/conv` is `layer1.0.conv`, and from inside `block_7`, `block_7_add` is `add`.
    """
    if path == within:
        return ""
    if not within or not holds(within, path):
        names, around = path.split("/"), ""
    else:
        names, around = path[len(within) + 1 :].split("/"), within.rpartition("/")[2]
    kept = [name for name, inner in pairwise([*names, ""]) if not _extends(inner, name)]
    if _extends(kept[0], around) and kept[0][len(around) + 1 :][:1].isalpha():
        kept[0] = kept[0][len(around) + 1 :]
    return separator.join(kept)


def inferred(known: Sequence[str | None], sources: Sequence[Sequence[int]]) -> list[str]:
    """The scopes of all vertices, where some are None because the file does not say.

    Such a vertex goes in the innermost scope that holds all that comes after it and something that
    comes before it. `sources` must list each vertex after those that it takes values from.
    """
    after: list[set[str]] = [set() for _ in known]
    ahead = list(known)
    for vertex in reversed(range(len(known))):
        if ahead[vertex] is None and after[vertex]:
            ahead[vertex] = common(after[vertex])
        if (scope := ahead[vertex]) is not None:
            for source in sources[vertex]:
                after[source].add(scope)
    found = [scope or "" for scope in known]
    for vertex, scope in enumerate(ahead):
        if known[vertex] is None and scope:
            shared = (common([scope, found[source]]) for source in sources[vertex])
            found[vertex] = max(shared, key=len, default=scope)
    return found


def _numbered_starts(name: str) -> list[str]:
    return [name[: match.end()] for match in _NUMBERED_START.finditer(name[:_LONGEST_NAME])]


def _extends(name: str, start: str) -> bool:
    return bool(start) and name.startswith((f"{start}.", f"{start}_"))
