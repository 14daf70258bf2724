"""Where the links that readers made to the earlier version should lead now."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from wirebook.site.changes.history import CHANGES, History
from wirebook.site.page import Link, Page
from wirebook.site.project import Project
from wirebook.site.reference.generated import plan_packages
from wirebook.site.reference.places import Places, members
from wirebook_explorer.linker.nodes import outwards


def old_names(history: History, places: Places) -> dict[str, str]:
    """An address for each full name that only the earlier version has.

    A renamed definition's is its new one. A removed one's, and that of all that was inside it, is
    where it is marked as removed.
    """
    removed = history.removed_addresses(places)
    addresses = {}
    for section in Places(history.old, ()).placeable.values():
        for name in (one.full_name for one in (section, *members(section))):
            if name in places.addresses:
                continue
            if address := places.addresses.get(history.new_names.get(name, "")):
                addresses[name] = address
            elif scope := next((scope for scope in outwards(name) if scope in removed), None):
                addresses[name] = removed[scope]
    return addresses


def forwarding_pages(
    project: Project, history: History, addresses: Mapping[str, str]
) -> Iterator[Page]:
    """A page for each generated one of the earlier version, for where the site now has none.

    `addresses` holds today's for every name, old or new.
    """
    for link, first in _old_pages(project, history):
        page = Page(address=link.address, title=link.text, kind="redirect")
        successor = addresses.get(first, CHANGES.address).partition("#")[0]
        page.body = project.templates.render("parts/moved.html", page=page, successor=successor)
        yield page


def _old_pages(project: Project, history: History) -> Iterator[tuple[Link, str]]:
    """Each with the full name of the first definition that it held or listed, if any."""
    earlier = replace(project, schema=history.old)
    for package in plan_packages(earlier, Places(history.old, ())):
        if package.is_dependency or not package.parts:
            continue
        yield package.link, package.parts[0].definitions[0].full_name
        for part in package.parts:
            yield part.link, part.definitions[0].full_name
            yield from ((link, method.full_name) for method, link in part.methods.items())
