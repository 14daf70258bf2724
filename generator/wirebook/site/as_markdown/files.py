"""Every page as a Markdown file: beside its HTML with `llms.txt`, or on its own for GitHub."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import partial
from html import escape
from urllib.parse import quote, unquote

from wirebook.site.as_markdown.conversion import escaped, text_of_code, to_markdown
from wirebook.site.content import Content
from wirebook.site.links import EXTERNAL
from wirebook.site.page import Page
from wirebook.site.project import Project
from wirebook.site.search import protobuf_names

_COPY, _ON_GITHUB = "index.md", "README.md"
_WITHOUT_PROSE = ("source", "explorer", "redirect")


def markdown_copies(project: Project, content: Content) -> dict[str, bytes]:
    """For a site of HTML. What has no copy, such as the explorer, is linked as it is."""
    targets = {page.address: page.address + _COPY for page in _readable(content)}
    files = _converted(content, targets, keeps_other_links=True)
    index = "\n".join(_llms_txt(project, content)).encode()
    return {"llms.txt": index, **files}


def markdown_site(content: Content) -> dict[str, bytes]:
    """A README.md in each page's folder, as GitHub shows it. A source page is the file itself."""
    sources = {page.address: page for page in content.pages if page.kind == "source"}
    targets = {page.address: page.address + _ON_GITHUB for page in _readable(content)}
    targets |= {address: address.removesuffix("/") for address in sources}
    targets |= {address: address for address in content.files}
    files = {
        targets[address]: text_of_code(page.body).encode() for address, page in sources.items()
    }
    return content.files | files | _converted(content, targets, keeps_other_links=False)


def _readable(content: Content) -> list[Page]:
    return [page for page in content.pages if page.kind not in _WITHOUT_PROSE]


def _converted(
    content: Content, targets: dict[str, str], keeps_other_links: bool
) -> dict[str, bytes]:
    """`targets` gives the file that stands for each address."""
    by_name = protobuf_names(content.places) | content.places.addresses

    def relink(page: Page, link: str) -> str | None:
        if link.startswith("#") or EXTERNAL.match(link):
            return link
        path, mark, anchor = link.partition("#")
        address = posixpath.normpath(page.address + unquote(path)).removesuffix(".")
        if address == "ref":
            address, _, anchor = by_name.get(anchor, address).partition("#")
        target = targets.get(address) or targets.get(f"{address}/")
        if target is None:
            return link if keeps_other_links else None
        return quote(posixpath.relpath(f"/{target}", f"/{page.address}")) + mark + anchor

    files = {}
    for page in _readable(content):
        trail = " / ".join(
            f'<a href="{escape(page.link(one.address))}">{escape(one.text)}</a>'
            for one in page.trail
        )
        text = to_markdown(trail + str(page.body), partial(relink, page))
        files[targets[page.address]] = text.encode()
    return files


def _llms_txt(project: Project, content: Content) -> Iterator[str]:
    """The layout of llmstxt.org: a title, a summary, and sections that are lists of links."""
    config = project.config
    about = (
        config.description
        or "The messages, fields, wire types and services of some protobuf schemas."
    )
    yield from (f"# {escaped(config.title)}", "", f"> {escaped(about)}", "")
    sections: dict[str, list[str]] = {"Pages": [], "Reference": [], "Optional": []}
    for page in _readable(content):
        is_listed_in_a_package = len(page.trail) > 1
        section = (
            "Pages"
            if page.kind in ("home", "article")
            else "Optional"
            if is_listed_in_a_package
            else "Reference"
        )
        title = f"{page.trail[1].text}: {page.title}" if is_listed_in_a_package else page.title
        link = f"- [{escaped(title)}]({quote(page.address + _COPY)})"
        sections[section].append(f"{link}: {escaped(page.summary)}" if page.summary else link)
    for title, links in sections.items():
        yield from (f"## {title}", "", *links, "") if links else ()
