"""Reference sections that mark what is new or changed, and keep a trace of what was removed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup, escape

from wirebook.schema.diff import Change
from wirebook.site.changes.history import CHANGES, History
from wirebook.site.changes.listing import sentence
from wirebook.site.markup import breakable
from wirebook.site.page import Page
from wirebook.site.project import Project
from wirebook.site.reference.places import Places, kind_of
from wirebook.site.reference.rows import Row, Rows
from wirebook.site.reference.sections import Section, Sections
from wirebook_explorer.schema.model import WIRE_NAMES, Definition, EnumValue, Field, Method


class MarkedSections(Sections):
    def __init__(
        self, project: Project, places: Places, format_pages: dict[str, str], history: History
    ) -> None:
        super().__init__(project, places, format_pages)
        self._history = history

    def describe(self, definitions: Sequence[Definition], page: Page, level: int) -> list[Section]:
        rows, sections = self.rows_for(page), []
        following: list[Section] = []
        for section in super().describe(definitions, page, level):
            if section.kind not in ("map entry", "method"):  # These belong to the one before.
                sections += following
                following = []
            self._mark(section, page)
            for change in self._history.removed_at(section.anchor):
                if kind_of(change.subject) in ("field", "value", "method"):
                    row = self._removed_row(change, rows)
                    later = (n for n, other in enumerate(section.rows) if other.number > row.number)
                    section.rows.insert(next(later, len(section.rows)), row)
                else:
                    following.append(self._removed_section(change, rows, section.level))
            sections.append(section)
        return sections + following

    def _mark(self, section: Section, page: Page) -> None:
        changes = self._history.changes_to(section.anchor)
        if self._history.is_in_new_scope(section.anchor) and section.kind != "map entry":
            section.badges = self._badge("new", page) + " " + section.badges
        elif changes:
            section.badges = self._badge("changed", page) + " " + section.badges
            section.meaning += Markup('<p class="change">{}</p>').format(_details(changes))
        section.rows = list(self._marked(section.rows, page))
        for side in section.call.sides if section.call else ():
            side.rows = list(self._marked(side.rows, page))

    def _marked(self, rows: list[Row], page: Page) -> Iterator[Row]:
        for row in rows:
            if changes := self._history.changes_to(row.anchor):
                is_new = changes[0].change == "added"
                note = self._badge("new" if is_new else "changed", page)
                if not is_new:
                    note += " " + _details(changes)
                yield replace(row, notes=[note, *row.notes])  # One row can be in several tables.
            else:
                yield row

    def _removed_row(self, change: Change, rows: Rows) -> Row:
        removed = change.subject
        row = Row(
            anchor=removed.full_name,
            name=Markup("<del>{}</del>").format(breakable(removed.name)),
            meaning=rows.meaning(removed),
            notes=[self._badge("removed", rows.page) + " " + _details([change])],
        )
        if isinstance(removed, Field | EnumValue):
            row.number = removed.number
        if isinstance(removed, Field):
            row.type, row.wire = removed.type_label, WIRE_NAMES[removed.wire_type]
        if isinstance(removed, Method):
            row.href = rows.page.link(f"{CHANGES.address}#{removed.full_name}")
        return row

    def _removed_section(self, change: Change, rows: Rows, level: int) -> Section:
        removed = change.subject
        package = self._history.old.files[removed.file].package
        return Section(
            anchor=removed.full_name,
            title=removed.full_name.removeprefix(f"{package}."),
            kind=kind_of(removed),
            level=level,
            package=package,
            meaning=rows.meaning(removed),
            badges=self._badge("removed", rows.page),
            is_removed=True,
        )

    def _badge(self, word: str, page: Page) -> Markup:
        return Markup('<a class="label {0}" href="{1}" title="Since {2}">{0}</a>').format(
            word, page.link(CHANGES.address), self._history.label
        )


def _details(changes: Sequence[Change]) -> Markup:
    return escape(" ".join(map(sentence, changes)))
