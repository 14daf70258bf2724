"""Wirebook's directives and worked bytes, in Markdown pages that another program publishes."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from markdown_it.token import Token

from wirebook.errors import BuildError
from wirebook.site.as_markdown.conversion import to_markdown
from wirebook.site.examples.guides import Guides
from wirebook.site.examples.sources import Sources
from wirebook.site.hiding import hide_definitions
from wirebook.site.links import EXTERNAL
from wirebook.site.page import Page
from wirebook.site.project import ContentError, open_project
from wirebook.site.reference.places import Places
from wirebook.site.reference.sections import Sections
from wirebook.site.writing.blocks import Blocks
from wirebook.site.writing.directives import Directives
from wirebook.site.writing.documents import Document, diagnostics_of
from wirebook.site.writing.placing import place_definitions

_NOWHERE = "(nowhere)/"
"""The address of the definitions that no page places. Links there are left out."""
_DIRECTIVE = re.compile(r"\s*::: *(reference|rules)(?:\s+(.*))?")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^`]*)")
_HEADING = re.compile(r"(#{1,6}) ")


class Embedding:
    """One set of schemas, and which of the host's pages has each definition."""

    def __init__(
        self, source: Path, includes: Sequence[Path], pages: Mapping[str, tuple[str, Sequence[str]]]
    ) -> None:
        """`pages` has each page's address and lines, by its name. Raises BuildError."""
        project = open_project(source, includes)
        hide_definitions(project)
        self._documents = {
            name: Document(
                name, Page(address=address, title=name, origin=name), list(_tokens(lines))
            )
            for name, (address, lines) in pages.items()
        }
        places = Places(project.schema, ())
        place_definitions(project, list(self._documents.values()), places)
        project.fail_on_mistakes()
        for definition in places.placeable.values():
            if definition.full_name not in places.addresses:
                places.put(definition, _NOWHERE)
        sources = Sources(project.schema, project.config.subfolder("samples"))
        blocks = Blocks(project, places, sources, Guides(project, []))
        self._directives = Directives(project, Sections(project, places, {}), [], [], [], blocks)

    def blocks_of(
        self, name: str, lines: Sequence[str], explorer: str
    ) -> list[tuple[int, int, str]]:
        """Each range of lines that is Wirebook's, and the Markdown to put there. Raises BuildError.

        `lines` are the page as the host converts it: without front matter, and perhaps with more.
        """
        document, blocks = self._documents[name], []
        as_written = {(token.info, token.content): token for token in document.tokens}
        for found in _tokens(lines):
            assert found.map
            token = as_written.get((found.info, found.content), found)
            try:
                if token is found and token.info == "reference":
                    raise ContentError("`::: reference` must be in the page itself, not included")
                made = self._directives.run(token, document, found.level)
            except ContentError as error:
                raise BuildError(diagnostics_of(error, name, token)) from None
            relink = partial(self._relink, document.page, explorer)
            blocks.append((found.map[0], found.map[1], to_markdown(str(made), relink)))
        return blocks

    def _relink(self, page: Page, explorer: str, link: str) -> str | None:
        address, _, anchor = unquote(link.removeprefix(page.root)).partition("#")
        if address == "explorer/":
            return f"{explorer}#{link.partition('#')[2]}" if explorer else None
        is_a_page = any(address == each.page.address for each in self._documents.values())
        return (
            link if EXTERNAL.match(link) or (anchor and is_a_page) or link.startswith("#") else None
        )


def _tokens(lines: Sequence[str]) -> Iterator[Token]:
    """The directives and `bytes` blocks, each with the level of the headings that it may add.

    They may be indented, as in an admonition. Any other `:::` is left to other extensions.
    """
    level, opening = 2, None
    for index, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if opening is None and fence:
            opening = index, fence
        elif opening:
            first, (marks, info) = opening[0], opening[1].groups()
            if fence and fence[1].startswith(marks) and not fence[2]:
                opening = None
                if info.split()[:1] == ["bytes"]:
                    content = textwrap.dedent("\n".join(lines[first + 1 : index])) + "\n"
                    yield Token("fence", "", 0, info=info, content=content, map=[first, index + 1])
        elif heading := _HEADING.match(line):
            level = min(len(heading[1]) + 1, 6)
        elif directive := _DIRECTIVE.fullmatch(line):
            name, content = directive[1], (directive[2] or "").strip()
            yield Token(
                "directive", "", 0, info=name, content=content, map=[index, index + 1], level=level
            )
