"""Packages as a tree of the steps in their names, for a site with too many to list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from wirebook.site.page import Link
from wirebook.site.reference.versions import version_of

MOST_WITHOUT_A_TREE = 12


@dataclass(frozen=True, slots=True)
class Branch:
    name: str
    """What the names of all its packages start with."""
    label: str
    """The part of `name` that its parent's lacks."""
    package: Link | None
    """The package of exactly this name."""
    children: Sequence[Branch]

    @property
    def anchor(self) -> str:
        return f"packages-{self.name}"

    @property
    def only_versions(self) -> bool:
        """Whether it is just the versions of one package, of which the newest is first."""
        is_version = (version_of(one.label) and not one.children for one in self.children)
        return self.package is None and all(is_version)

    @property
    def size(self) -> int:
        return bool(self.package) + sum(child.size for child in self.children)

    def holds(self, package: str) -> bool:
        return f"{package}.".startswith(f"{self.name}.")


def package_tree(packages: Sequence[Link]) -> list[Branch]:
    """`packages` are in order, so that those which start alike are next to each other."""
    return list(_branches(packages, 0))


def _branches(packages: Sequence[Link], depth: int) -> Iterator[Branch]:
    for step, run in groupby(packages, lambda link: link.text.split(".")[depth]):
        links = list(run)
        name = ".".join(links[0].text.split(".")[: depth + 1])
        own = next((link for link in links if link.text == name), None)
        children = list(_branches([link for link in links if link is not own], depth + 1))
        if own is None and len(children) == 1:  # A step with nothing to choose joins the next.
            [only] = children
            yield Branch(only.name, f"{step}.{only.label}", only.package, only.children)
        else:
            yield Branch(name, step, own, children)
