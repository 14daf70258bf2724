"""The reference to ONNX's operators, made from the definitions in the installed `onnx` package."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from wirebook.site.page import Heading, Link, Page, slug
from wirebook.site.project import ContentError, Project
from wirebook.site.reference import comments
from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.onnx.operators import definitions
from wirebook_explorer.lenses.onnx.operators.definitions import OpSchema
from wirebook_explorer.lenses.onnx.signature import DEFAULT_DOMAIN

_UPSTREAM = "https://github.com/onnx/onnx/blob/v{}/"
_RELATIVE_LINK = re.compile(r"(?<=\]\()(?=\w+\.md\b)")
"""The start of a link to another file in ONNX's `docs/`."""
_LINE_BREAK = re.compile(r"<br/?>\s*")
_ITALICS = re.compile(r"</?i>")
_LONGEST_REPEATED = 1500
"""A longer description is printed once on a page, however many versions share it."""


class Row(NamedTuple):
    """An input, an output or an attribute."""

    name: str
    type: str
    labels: Sequence[str]
    meaning: Markup
    default: str | None = None


@dataclass(frozen=True, slots=True)
class Version:
    """One section of an operator's page."""

    number: int
    anchor: str
    opsets: str
    """Those in which it holds, in words."""
    is_deprecated: bool
    meaning: Markup
    tables: dict[str, list[Row]]
    """By the heading of the first column."""
    types: list[tuple[str, str, Markup]]
    """Each type variable, with the types that it may stand for and its meaning."""


class OperatorReference:
    """An index, which goes on a written page, and beneath that a page for each operator."""

    def __init__(self, project: Project, index: Page) -> None:
        if definitions.ATTRIBUTE not in project.schema.messages:
            raise ContentError("`onnx-operators` needs ONNX's own schemas among the site's")
        self._templates, self._index = project.templates, index
        self._no_files = Folder(Identifier(project.schema, lambda *_: False), ())
        self._release = metadata.version("onnx")
        self._upstream = _UPSTREAM.format(self._release)
        self._prose = cache(self._as_html)  # An operator's versions share most of their text.
        self._histories = definitions.histories()
        self.pages = [self._page(history) for history in self._histories]

    @property
    def address(self) -> str:
        return self._index.address

    def listing(self, level: int) -> Markup:
        """A table of each domain's operators, whose headings are added to the index's."""
        domains = []
        listed = zip(self._histories, self.pages, strict=True)
        for domain, members in groupby(listed, lambda pair: pair[0][0].domain or DEFAULT_DOMAIN):
            heading = Heading(level, domain, slug(domain), "domain")
            self._index.headings.append(heading)
            domains.append((heading, list(members)))
        return self._render("parts/operators.html", self._index, domains=domains)

    def _page(self, history: list[OpSchema]) -> Page:
        newest = history[0]
        domain = newest.domain or DEFAULT_DOMAIN
        attributes = ", ".join(sorted(newest.attributes))
        versions = list(self._versions(history))
        page = Page(
            address=self.address + definitions.page_of(newest),
            title=newest.name,
            kind="operator",
            summary=definitions.summary(newest.doc),
            opening=f"Attributes: {attributes}." if attributes else "",
            headings=[Heading(2, f"Version {one.number}", one.anchor) for one in versions],
            trail=[
                Link(self._index.title, self.address),
                Link(domain, f"{self.address}#{slug(domain)}"),
            ],
        )
        page.body = self._render("parts/operator.html", page, versions=versions)
        return page

    def _versions(self, history: list[OpSchema]) -> Iterator[Version]:
        last = None
        first_described: dict[str, OpSchema] = {}
        for op in history:
            newer = first_described.setdefault(op.doc, op)
            is_repeat = newer is not op and len(op.doc) > _LONGEST_REPEATED
            yield Version(
                number=op.since_version,
                anchor=definitions.anchor_of(op),
                opsets=_opsets(op.since_version, last),
                is_deprecated=op.deprecated,
                meaning=_refers_to(newer) if is_repeat else self._prose(op.doc),
                tables={
                    "Input": list(map(self._parameter, op.inputs)),
                    "Output": list(map(self._parameter, op.outputs)),
                    "Attribute": list(self._attributes(op)),
                },
                types=[
                    (
                        each.type_param_str,
                        _types(each.allowed_type_strs),
                        self._prose(each.description),
                    )
                    for each in op.type_constraints
                ],
            )
            last = op.since_version - 1

    def _parameter(self, formal: Any) -> Row:
        labels = {
            "Single": [],
            "Optional": ["optional"],
            "Variadic": [f"{formal.min_arity} or more"],
        }[formal.option.name]
        return Row(formal.name, formal.type_str, labels, self._prose(formal.description))

    def _attributes(self, op: OpSchema) -> Iterator[Row]:
        described = op.attributes
        for name, each in definitions.attributes_of(op, self._no_files).items():
            labels = ["required"] if each.is_required else []
            meaning = self._prose(described[name].description)
            yield Row(name, each.type, labels, meaning, each.default)

    def _as_html(self, text: str) -> Markup:
        """The text is loose Markdown, and is laid out as a schema's comments are."""
        text = _RELATIVE_LINK.sub(f"{self._upstream}docs/", textwrap.dedent(text))
        text = _ITALICS.sub("*", _LINE_BREAK.sub("\n\n", text))
        return comments.render(text.strip("\n"), lambda _: None)

    def _render(self, template: str, page: Page, **values: object) -> Markup:
        page.add_releases([f"ONNX {self._release}"])
        return self._templates.render(
            template,
            page=page,
            release=self._release,
            upstream=self._upstream,
            **values,
        )


def _refers_to(newer: OpSchema) -> Markup:
    text = Markup('<p>{} The description goes on as for <a href="#{}">version {}</a>.</p>\n')
    return text.format(
        definitions.summary(newer.doc), definitions.anchor_of(newer), newer.since_version
    )


def _opsets(first: int, last: int | None) -> str:
    if last is None:
        return f"opset {first} and later"
    return f"opset {first}" if first == last else f"opsets {first} to {last}"


def _types(names: Sequence[str]) -> str:
    """`tensor(int8)` and `tensor(int16)` become `tensor(int8 | int16)`."""
    by_container: dict[tuple[str, str], list[str]] = {}
    for name in names:
        start, _, rest = name.rpartition("(")
        element = rest.rstrip(")")
        by_container.setdefault((start, rest[len(element) :]), []).append(element)
    return ", ".join(
        f"{start}({' | '.join(elements)}{end}" for (start, end), elements in by_container.items()
    )
