"""The page that lists every change, under the worst that it breaks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from wirebook.schema.diff import Breaks, Change
from wirebook.schema.diff.changes import kind_of, tally
from wirebook.site.changes.history import CHANGES, History
from wirebook.site.page import Heading, Page, slug
from wirebook.site.project import Project
from wirebook.site.reference.places import Places
from wirebook_explorer.schema.model import Field

_EXPLANATIONS = {
    Breaks.WIRE: "Binary data of one version can be lost, misread or refused by the other.",
    Breaks.JSON: "Binary data is unharmed, but JSON or text format is not.",
    Breaks.HTTP: "An HTTP request that reached a method no longer does, or means something else.",
    Breaks.SOURCE: "Data is unharmed, but a program that uses the generated code may not compile.",
    Breaks.NOTHING: "These break nothing.",
}
_MARKS = {"added": "new", "removed": "removed"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    anchor: str
    """Empty after the first entry about a definition."""
    verb: str
    mark: str
    kind: str
    name: str
    address: str | None
    detail: str


def changes_page(project: Project, history: History, places: Places) -> Page:
    removed = history.removed_addresses(places)
    page = Page(address=CHANGES.address, title=f"Changes since {history.label}", kind="reference")
    page.summary = f"{tally(history.changes)}." if history.changes else "No definition has changed."
    groups, anchors = [], set()
    for worst, changes in groupby(history.changes, lambda change: change.breaks.worst):
        entries = []
        for change in changes:
            name = change.subject.full_name
            address = places.resolve(name) if change.new else removed.get(name)
            is_here = address is None or address.startswith(CHANGES.address)
            entries.append(
                Entry(
                    anchor="" if name in anchors else name,
                    verb=change.change,
                    mark=_MARKS.get(change.change, "changed"),
                    kind=kind_of(change.subject),
                    name=name,
                    address=None if is_here else address,
                    detail=sentence(change),
                )
            )
            anchors.add(name)
        page.headings.append(Heading(2, worst.heading, slug(f"{worst.label} changes")))
        groups.append((page.headings[-1], _EXPLANATIONS[worst], entries))
    page.body = project.templates.render("parts/changes.html", page=page, groups=groups)
    return page


def sentence(change: Change) -> str:
    """A change's detail, such as `Was count; JSON and text use the name.`, or nothing."""
    detail = change.detail
    if change.change == "renumbered":
        detail = f"number {detail}"
    elif isinstance(change.new, Field) and change.change == "retyped":
        detail = f"from {detail}"
    elif isinstance(change.new, Field) and change.change == "added" and not change.breaks:
        detail = f"of type {detail}"
    return detail and f"{detail[0].upper()}{detail[1:]}."
