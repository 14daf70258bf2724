"""The sidebar, and the previous and next links that follow its order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from markupsafe import Markup

from wirebook.errors import unknown
from wirebook.site.page import Link, Page
from wirebook.site.project import Project
from wirebook.site.reference.generated import INDEX, Package, Part, own_tree
from wirebook.site.reference.package_tree import Branch
from wirebook.site.writing.documents import Document

# Every page carries the sidebar, so a large tree shows only the part around the reader.
_MOST_IN_A_LIST = 40
_NEARLY_ALL = 0.9
"""A branch with this share of its level's packages is unfolded for every reader."""


@dataclass(frozen=True, slots=True)
class Item:
    link: Link
    children: Sequence[Item] = ()
    is_folded: bool = False
    """It stands for several packages, which the page that it leads to lists."""


@dataclass(frozen=True, slots=True)
class Group:
    title: str
    items: Sequence[Item]


class Navigation:
    def __init__(
        self,
        project: Project,
        documents: Sequence[Document],
        packages: Sequence[Package],
        beside_home: Sequence[Link] = (),
    ) -> None:
        groups = _written_groups(project, documents, beside_home)
        self._groups = [group for group in groups if group.items]
        self._templates = project.templates
        self._sidebars: dict[tuple[str | None, ...], str] = {}
        self._packages = {package.link.address: package for package in packages}
        self._own = [package for package in packages if not package.is_dependency]
        self._tree = own_tree(packages)
        parts = [part for package in self._own for part in package.parts]
        self._neighbours = _neighbours(
            [item.link for group in self._groups for item in group.items]
        )
        self._neighbours |= _neighbours([part.link for part in parts])
        for part in parts:
            self._neighbours |= _neighbours(list(part.methods.values()))

    def sidebar(self, page: Page) -> Markup:
        """Neighbouring pages have the same sidebar but for the mark on their own link."""
        place = page.trail[-1].address if page.kind == "source" else page.address
        current = self._packages.get("".join(f"{step}/" for step in place.split("/")[:2]))
        opened = current or (self._own[0] if len(self._own) == 1 else None)
        parts = _part_items(opened, page.address) if opened else []
        shown = (page.root, current.link.address if current else None, *_addresses(parts))
        if shown not in self._sidebars:
            groups = [*self._groups, Group("Packages", self._package_items(opened, parts))]
            markup = self._templates.render("parts/navigation.html", page=page, groups=groups)
            self._sidebars[shown] = str(markup)
        own = f'href="{page.link(page.address)}"'
        return Markup(self._sidebars[shown].replace(own, f'{own} aria-current="page"', 1))

    def _package_items(self, opened: Package | None, parts: list[Item]) -> list[Item]:
        is_imported = opened is not None and opened.is_dependency
        own = opened.link if opened and not is_imported else None
        if self._tree:
            items = _branch_items(self._tree, INDEX.address, own.text if own else "", parts)
        else:
            items = [Item(one.link, parts if one is opened else ()) for one in self._own]
        visiting = [Item(opened.link, parts)] if opened and is_imported else []
        return [Item(Link("All packages", INDEX.address)), *items, *visiting]

    def section_of(self, page: Page) -> str:
        """The title of the group that lists a written page."""
        holding = (g for g in self._groups if any(i.link.address == page.address for i in g.items))
        return next((group.title for group in holding), "")

    def neighbours(self, page: Page) -> tuple[Link | None, Link | None]:
        return self._neighbours.get(page.address, (None, None))


def _written_groups(
    project: Project, documents: Sequence[Document], beside_home: Sequence[Link]
) -> Iterator[Group]:
    """The groups that wirebook.toml lists, then each folder's remaining pages."""
    left = {document.name: document for document in documents}
    names, groups = list(left), {"": [*map(Item, (Link("Home", ""), *beside_home))]}
    for group in project.config.navigation:
        for index, pattern in enumerate(group.pages):
            matches = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            if not matches:
                project.diagnostics.append(group.mistake_at(unknown("page", pattern, names), index))
            listed = [left.pop(name) for name in matches if name in left]
            groups.setdefault(group.title, []).extend(_items(listed))
    for name, document in left.items():
        folder = name.rpartition("/")[0].partition("/")[0].replace("-", " ").replace("_", " ")
        groups.setdefault(folder[:1].upper() + folder[1:], []).extend(_items([document]))
    yield from (Group(title, items) for title, items in groups.items())


def _items(documents: Sequence[Document]) -> list[Item]:
    return [Item(Link(one.page.title, one.page.address)) for one in documents if one.page.address]


def _branch_items(
    branches: Sequence[Branch], listed_at: str, current: str, parts: list[Item]
) -> list[Item]:
    """One level of the package tree, unfolded along the way to the package named `current`."""
    items, sizes = [], [branch.size for branch in branches]
    for branch, size in zip(branches, sizes, strict=True):
        listing = f"{INDEX.address}#{branch.anchor}"
        is_unfolded = branch.holds(current) or size > _NEARLY_ALL * sum(sizes)
        leads_to_newest = branch.only_versions and not is_unfolded
        package = branch.children[0].package if leads_to_newest else branch.package
        children = list(parts) if branch.name == current else []
        if is_unfolded:
            children += _branch_items(branch.children, listing, current, parts)
        link = Link(branch.label, package.address if package else listing)
        items.append(Item(link, children, is_folded=bool(branch.children) and not is_unfolded))
    position = next((n for n, branch in enumerate(branches) if branch.holds(current)), 0)
    return _around(items, position, listed_at)


def _part_items(package: Package, address: str) -> list[Item]:
    """A package's pages. The one at `address`, or above it, shows the pages of its methods."""
    items = [Item(part.link) for part in package.parts]
    for position, part in enumerate(package.parts):
        if address.startswith(part.link.address):
            items[position] = Item(part.link, _method_items(part, address))
            return _around(items, position, package.link.address)
    return _around(items, 0, package.link.address)


def _method_items(part: Part, address: str) -> list[Item]:
    items = [Item(link) for link in part.methods.values()]
    position = next((n for n, item in enumerate(items) if item.link.address == address), 0)
    return _around(items, position, part.link.address)


def _addresses(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        yield item.link.address
        yield from _addresses(item.children)


def _around(items: list[Item], position: int, whole_list: str) -> list[Item]:
    """The items near `position`, and a link to the address that lists them all."""
    if len(items) <= _MOST_IN_A_LIST:
        return items
    start = max(0, min(position - _MOST_IN_A_LIST // 2, len(items) - _MOST_IN_A_LIST))
    more = Link(f"{len(items) - _MOST_IN_A_LIST:,} more…", whole_list)
    return [*items[start : start + _MOST_IN_A_LIST], Item(more)]


def _neighbours(links: list[Link]) -> dict[str, tuple[Link | None, Link | None]]:
    padded = [None, *links, None]
    return {link.address: (padded[n], padded[n + 2]) for n, link in enumerate(links)}
