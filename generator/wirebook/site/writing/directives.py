"""What each `::: directive` and each computed code block puts on a page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from markdown_it.token import Token
from markupsafe import Markup

from wirebook.errors import unknown
from wirebook.site.examples.samples import Sample
from wirebook.site.page import Link, Page
from wirebook.site.project import ContentError, Project
from wirebook.site.reference import comments
from wirebook.site.reference.generated import Package
from wirebook.site.reference.operators import OperatorReference
from wirebook.site.reference.sections import Sections
from wirebook.site.writing.blocks import Blocks
from wirebook.site.writing.documents import Document
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.identify.description import describe_rules
from wirebook_explorer.schema.formats import Format


@dataclass(slots=True)
class Directives:
    project: Project
    sections: Sections
    documents: Sequence[Document]
    packages: Sequence[Package]
    samples: Sequence[Sample]
    blocks: Blocks
    operators: OperatorReference | None = None
    """Set once a page has asked for it."""

    def run(self, token: Token, document: Document, level: int) -> Markup | None:
        """The token's HTML, with any headings at `level`; None for an ordinary code block."""
        page = document.page
        if token.type == "fence":
            return self.blocks.run(token, page)
        if token.info == "reference":
            self._describes(page, [one.file for one in token.meta["definitions"]])
            return self.sections.render(token.meta["definitions"], page, level)
        handlers: dict[str, Callable[[Page, list[str]], Markup]] = {
            "rules": self._rules,
            "formats": self._formats,
            "samples": self._samples,
            "pages": self._pages,
            "packages": self._packages,
            "drop": self._drop,
            "onnx-operators": partial(self._operators, level),
        }
        if token.info not in handlers:
            raise ContentError(unknown("directive", token.info, ["reference", *handlers]))
        return handlers[token.info](page, token.content.split())

    def _rules(self, page: Page, patterns: list[str]) -> Markup:
        chosen = self._chosen_formats(patterns)
        if len(chosen) != 1:
            raise ContentError("`rules` takes the id of one format")
        described = describe_rules(self.project.schema, chosen[0])
        rows = [(comments.phrase(checked), comments.phrase(rule)) for checked, rule in described]
        self._describes(page, [self.project.schema.messages[m].file for m in chosen[0].messages])
        return self.project.templates.render("parts/rules.html", rows=rows)

    def _formats(self, page: Page, patterns: list[str]) -> Markup:
        cards = []
        for one in self._chosen_formats(patterns):
            address = self.sections.format_pages.get(one.id)
            if address is None:
                address = (
                    self.sections.places.addresses[one.messages[0]] if one.messages else "explorer/"
                )
            cards.append((Link(one.title, address, comments.phrase(one.description)), one.names))
        return self.project.templates.render("parts/cards.html", page=page, cards=cards)

    def _samples(self, page: Page, patterns: list[str]) -> Markup:
        if not self.samples:
            raise ContentError("this site has no samples: declare them in samples/samples.toml")
        known = [name for one in self.samples for name in (one.id, one.format) if name]
        names = _matching("sample or format", patterns, known)
        chosen = {
            one.id: one for name in names for one in self.samples if name in (one.id, one.format)
        }
        cards = []
        for sample in chosen.values():
            address, data = sample.published().popitem()
            cards.append((sample, address, byte_size(len(data))))
        return self.project.templates.render("parts/samples.html", page=page, samples=cards)

    def _pages(self, page: Page, patterns: list[str]) -> Markup:
        pages = {document.name: document.page for document in self.documents}
        chosen = [pages[name] for name in _matching("page", patterns, list(pages))]
        cards = [(Link(p.title, p.address, p.summary), ()) for p in chosen if p is not page]
        return self.project.templates.render("parts/cards.html", page=page, cards=cards)

    def _packages(self, page: Page, patterns: list[str]) -> Markup:
        own = {one.link.text: one.link for one in self.packages if not one.is_dependency}
        cards = [(own[name], ()) for name in _matching("package", patterns, list(own))]
        return self.project.templates.render("parts/cards.html", page=page, cards=cards)

    def _drop(self, page: Page, words: list[str]) -> Markup:
        headline, _, remark = " ".join(words).partition(". ")
        return self.project.templates.render(
            "parts/drop.html", page=page, headline=headline.removesuffix("."), remark=remark
        )

    def _operators(self, level: int, page: Page, words: list[str]) -> Markup:
        if words or self.operators:
            raise ContentError("`onnx-operators` takes no arguments, and a site can have it once")
        self.operators = OperatorReference(self.project, page)
        return self.operators.listing(level)

    def _chosen_formats(self, patterns: list[str]) -> list[Format]:
        formats = self.project.schema.formats
        return [formats[name] for name in _matching("format", patterns, list(formats))]

    def _describes(self, page: Page, files: list[str]) -> None:
        page.add_releases(self.project.releases_of(files))


def _matching(what: str, patterns: list[str], names: list[str]) -> list[str]:
    """The names that the patterns choose, in the patterns' order; all of them if none is given."""
    chosen: list[str] = []
    for pattern in patterns:
        matches = [name for name in names if fnmatchcase(name, pattern)]
        if not matches:
            raise ContentError(unknown(what, pattern, names))
        chosen += matches
    return list(dict.fromkeys(chosen)) if patterns else names
