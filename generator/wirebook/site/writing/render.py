"""A written page as HTML: its headings anchored, its links made relative, its directives run."""

from __future__ import annotations

import html
import posixpath
import re
from urllib.parse import unquote

from markdown_it.token import Token
from markupsafe import Markup, escape

from wirebook.disk.names import portable_path
from wirebook.errors import unknown
from wirebook.site import links
from wirebook.site.page import Heading, composed, slug, unique
from wirebook.site.project import ContentError
from wirebook.site.writing.directives import Directives
from wirebook.site.writing.documents import (
    MARKDOWN,
    Document,
    address_of,
    diagnostics_of,
    line_of,
    text_of,
)

_CALLOUT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]", re.IGNORECASE)


class Rendering:
    def __init__(self, document: Document, directives: Directives) -> None:
        self._document = document
        self._page = document.page
        self._directives = directives
        self._project = directives.project
        self._places = directives.sections.places
        placed = (token.meta.get("definitions", ()) for token in document.tokens)
        self._anchors = {"explorer", "open-file", *(one.full_name for run in placed for one in run)}
        self._heading: Heading | None = None

    def finish(self) -> None:
        """Fill in the page's body and headings."""
        tokens = self._document.tokens
        for index, token in enumerate(tokens):
            match token.type:
                case "heading_open":
                    self._anchor(token, tokens[index + 1])
                case "blockquote_open":
                    _mark_callout(token, tokens[index + 2 : index + 3])
                case "inline":
                    self._link_inline(token, is_prose=tokens[index - 1].type != "heading_open")
                case "html_block":
                    self._link_html(token, line_of(token))
                case "directive" | "fence":
                    self._expand(token)
        self._page.body = Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))

    def _anchor(self, opening: Token, inline: Token) -> None:
        text = text_of(inline)
        self._heading = Heading(int(opening.tag[1]), text, unique(slug(text), self._anchors))
        opening.attrs["id"] = self._heading.anchor
        if self._heading.level > 1:
            self._page.headings.append(self._heading)
            link = f'<a class="permalink" href="#{self._heading.anchor}"'
            link += f' aria-label="Link to {escape(text)}"></a>'
            inline.children = [*(inline.children or ()), Token("html_inline", "", 0, content=link)]

    def _expand(self, token: Token) -> None:
        level = min(self._heading.level + 1, 6) if self._heading else 2
        try:
            made = self._directives.run(token, self._document, level)
        except ContentError as error:
            self._project.diagnostics += diagnostics_of(error, self._page.origin, token)
            made = Markup()
        if made is not None:
            token.type, token.content = "html_block", str(made)

    def _link_inline(self, inline: Token, is_prose: bool) -> None:
        if is_prose and self._heading:
            self._heading.prose = f"{self._heading.prose} {text_of(inline)}".strip()
            if self._heading.level == 1:
                self._page.opening = self._heading.prose
        line = line_of(inline)
        for token in inline.children or ():
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            elif token.type == "html_inline":
                self._link_html(token, line)
            elif "name" in token.meta:
                token.attrs["href"] = self._link_name(token.meta["name"], line)
            elif token.type in ("link_open", "image"):
                attribute = "src" if token.type == "image" else "href"
                token.attrs[attribute] = self._link(str(token.attrs[attribute]), line)

    def _link_html(self, token: Token, line: int) -> None:
        def relinked(found: re.Match[str]) -> str:
            group = found.lastindex or 1
            below = token.content.count("\n", 0, found.start(group))
            link = self._link(html.unescape(found[group]), line + below)
            return found[0][: found.start(group) - found.start()] + html.escape(link) + found[0][-1]

        token.content = links.LINK.sub(relinked, token.content)

    def _link_name(self, name: str, line: int) -> str:
        if address := self._places.resolve(name):
            return self._page.link(address)
        known = [*self._places.addresses, *self._places.sources]
        self._project.complain(unknown("definition", name, known), self._page.origin, line)
        return "#"

    def _link(self, written: str, line: int) -> str:
        """Links are written from the Markdown file, or with `/` from the site's root."""
        if links.EXTERNAL.match(written):
            return written
        target, mark, anchor = written.partition("#")
        link = written
        if target:
            path = posixpath.join(posixpath.dirname(self._document.name), composed(unquote(target)))
            address = posixpath.normpath(path).lstrip("/").removesuffix(".")
            if address.lower().endswith(".md"):
                address = address_of(address)
            elif address and target.endswith("/"):
                address += "/"
            link = self._page.link(portable_path(address) + mark + anchor)
        self._page.link_lines.setdefault(link, line)
        return link


def _mark_callout(opening: Token, inline: list[Token]) -> None:
    """GitHub's `> [!NOTE]`."""
    children = inline[0].children if inline else None
    if children and (found := _CALLOUT.fullmatch(children[0].content)):
        opening.attrs["class"] = f"callout {found[1].lower()}"
        label = f'<strong class="callout-label">{found[1].capitalize()}</strong>'
        children[0] = Token("html_inline", "", 0, content=label)
