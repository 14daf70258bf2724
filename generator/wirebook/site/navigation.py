"""The sidebar, and the previous and next links that follow its order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from markupsafe import Markup

from wirebook.errors import unknown
from wirebook.site.page import Link, Page
from wirebook.site.project import Project
from wirebook.site.reference.generated import INDEX, Package
from wirebook.site.writing.documents import Document

# Every page carries the sidebar, so a large tree shows only the part around the reader.
_MOST_IN_A_LIST = 40


@dataclass(frozen=True, slots=True)
class Item:
    link: Link
    children: Sequence[Link] = ()


@dataclass(frozen=True, slots=True)
class Group:
    title: str
    items: Sequence[Item]


class Navigation:
    def __init__(
        self, project: Project, documents: Sequence[Document], packages: Sequence[Package]
    ) -> None:
        self._groups = [group for group in _written_groups(project, documents) if group.items]
        self._templates = project.templates
        self._sidebars: dict[tuple[str | None, ...], str] = {}
        self._packages = {package.link.address: package for package in packages}
        self._own = [package for package in packages if not package.is_dependency]
        written = [item.link for group in self._groups for item in group.items]
        generated = [part.link for package in self._own for part in package.parts]
        self._neighbours = {**_neighbours(written), **_neighbours(generated)}

    def sidebar(self, page: Page) -> Markup:
        """Neighbouring pages have the same sidebar but for the mark on their own link."""
        place = page.trail[-1].address if page.kind == "source" else page.address
        current = self._packages.get("".join(f"{step}/" for step in place.split("/")[:2]))
        opened = current or (self._own[0] if len(self._own) == 1 else None)
        files = [part.link for part in opened.parts] if opened else []
        parts = _around(files, page.address, opened.link) if opened else []
        shown = (
            page.root,
            current.link.address if current else None,
            parts[0].address if parts else "",
        )
        if shown not in self._sidebars:
            links = self._package_links(current)
            items = [Item(one, parts if opened and one is opened.link else ()) for one in links]
            groups = [*self._groups, Group("Packages", items)]
            markup = self._templates.render("parts/navigation.html", page=page, groups=groups)
            self._sidebars[shown] = str(markup)
        own = f'href="{page.link(page.address)}"'
        return Markup(self._sidebars[shown].replace(own, f'{own} aria-current="page"', 1))

    def _package_links(self, current: Package | None) -> list[Link]:
        everything = [package.link for package in self._own]
        links = _around(everything, current.link.address if current else None, INDEX)
        visiting = [current.link] if current and current.is_dependency else []
        return [Link("All packages", INDEX.address), *links, *visiting]

    def section_of(self, page: Page) -> str:
        """The title of the group that lists a written page."""
        holding = (g for g in self._groups if any(i.link.address == page.address for i in g.items))
        return next((group.title for group in holding), "")

    def neighbours(self, page: Page) -> tuple[Link | None, Link | None]:
        return self._neighbours.get(page.address, (None, None))


def _written_groups(project: Project, documents: Sequence[Document]) -> Iterator[Group]:
    """The groups that wirebook.toml lists, then each folder's remaining pages."""
    left = {document.name: document for document in documents}
    names, groups = list(left), {"": [Item(Link("Home", ""))]}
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


def _around(links: list[Link], address: str | None, whole_list: Link) -> list[Link]:
    if len(links) <= _MOST_IN_A_LIST:
        return links
    position = next((n for n, link in enumerate(links) if link.address == address), 0)
    start = max(0, min(position - _MOST_IN_A_LIST // 2, len(links) - _MOST_IN_A_LIST))
    more = Link(f"{len(links) - _MOST_IN_A_LIST:,} more…", whole_list.address)
    return [*links[start : start + _MOST_IN_A_LIST], more]


def _neighbours(links: list[Link]) -> dict[str, tuple[Link | None, Link | None]]:
    padded = [None, *links, None]
    return {link.address: (padded[n], padded[n + 2]) for n, link in enumerate(links)}
