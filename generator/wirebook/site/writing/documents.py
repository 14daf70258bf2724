"""Reading a site's Markdown pages. All are read before any is rendered, for the links' sake."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from wirebook.disk.files import read_bytes, read_text, shown
from wirebook.disk.names import portable_path
from wirebook.errors import BuildError, Diagnostic
from wirebook.site import markup
from wirebook.site.page import Page
from wirebook.site.project import ContentError, Project, files_under
from wirebook.site.writing.front_matter import FrontMatter, split_front_matter
from wirebook_explorer.core.wording import first_sentence

_RESERVED = ("assets", "explorer", "ref", "samples", "source", "service-worker.js")

_DIRECTIVE = re.compile(r":::\s*(\S*)(.*)")


@dataclass(slots=True)
class Document:
    name: str
    """Its path within the pages folder."""
    page: Page
    tokens: list[Token]


def _directive(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    found = _DIRECTIVE.fullmatch(text)
    if not found or state.is_code_block(line):
        return False
    if not silent:
        token = state.push("directive", "", 0)
        token.info, token.content, token.map = found[1], found[2], [line, line + 1]
        state.line = line + 1
    return True


MARKDOWN = markup.parser(allow_html=True)
MARKDOWN.block.ruler.before("table", "directive", _directive, {"alt": ["paragraph", "list"]})


def line_of(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def diagnostics_of(error: ContentError, page: str | None, token: Token) -> list[Diagnostic]:
    """Each mistake in a directive or a block, at its line of the page or of the file it is in."""
    return [
        Diagnostic(str(one), one.file, one.line)
        if one.file
        else Diagnostic(str(one), page, line_of(token) + (one.line or 0))
        for one in error.each()
    ]


def address_of(name: str) -> str:
    """`formats/log.md` is `formats/log/`, and `formats/index.md` is `formats/`."""
    path = PurePosixPath(name)
    folder = path.parent if path.stem.lower() == "index" else path.with_suffix("")
    return portable_path("".join(f"{part}/" for part in folder.parts))


def read_pages(project: Project) -> tuple[list[Document], dict[str, bytes]]:
    """The Markdown pages, and the files beside them, such as images, by address."""
    documents: dict[str, Document] = {}
    files: dict[str, bytes] = {}
    for name, path in files_under(project.config.subfolder("pages")).items():
        is_page = path.suffix.lower() == ".md"
        address = address_of(name) if is_page else portable_path(name)
        if (folder := address.partition("/")[0].lower()) in _RESERVED:
            project.complain(f"Wirebook itself writes `{folder}`: rename this file", path)
        elif address in files:
            project.complain(f"another file is published as `{address}`: rename this one", path)
        elif not is_page:
            files[address] = read_bytes(path)
        elif other := documents.get(address.lower()):
            project.complain(f"`{other.name}` has the same address: rename one of them", path)
        else:
            documents[address.lower()] = _read(project, name, path)
    ordered = sorted(documents.values(), key=lambda document: document.page.address)
    return ordered, files


def _read(project: Project, name: str, path: Path) -> Document:
    try:
        front_matter, text = split_front_matter(read_text(path), path)
    except BuildError as error:
        project.diagnostics += error.diagnostics
        front_matter, text = FrontMatter(title=name), ""
    tokens = MARKDOWN.parse(text)
    if front_matter.title and not any(token.tag == "h1" for token in tokens):
        tokens = MARKDOWN.parse(f"# {as_markdown(front_matter.title)}") + tokens
    address = address_of(name)
    page = Page(address=address, title="", kind="article" if address else "home")
    page.origin = shown(path)
    title = next((n for n, token in enumerate(tokens) if token.tag == "h1"), None)
    if title is None:
        project.complain("a page needs a title: start it with a line like `# Title`", path, 1)
    else:
        page.title = text_of(tokens[title + 1])
    following = [n for n, token in enumerate(tokens) if token.type == "paragraph_open"]
    if front_matter.description:
        page.summary = front_matter.description
    elif following:
        page.summary = first_sentence(text_of(tokens[following[0] + 1]))
    return Document(name, page, tokens)


def as_markdown(text: str) -> str:
    """Markdown that shows this one line of text as it is."""
    return re.sub(r"[\\`*_~<&\[\]#]", r"\\\g<0>", text)


def text_of(inline: Token) -> str:
    words = {"text", "text_special", "code_inline"}
    breaks = {"softbreak", "hardbreak"}
    kept = (token for token in inline.children or () if token.type in words | breaks)
    pieces = (" " if token.type in breaks else token.content for token in kept)
    return " ".join("".join(pieces).split())
