"""The Python-Markdown extension `wirebook`: `::: reference`, `::: rules` and worked bytes.

They are made as for Wirebook's own pages, and then stripped to plain HTML for the host's theme.
"""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement

import click
from markdown import Markdown
from markdown.blockprocessors import BlockProcessor
from markdown.extensions import Extension
from markdown.preprocessors import Preprocessor
from markdown.util import AtomicString
from markdown_it import MarkdownIt

from wirebook.errors import BuildError
from wirebook.site.as_markdown.embedding import Embedding
from wirebook.site.markup import plain_text

_AFTER_WHITESPACE_BEFORE_FENCES = 28
_BEFORE_ANY_OTHER_BLOCK = 110
_PLACEHOLDER = re.compile("\x02wirebook:(\\d+)\x03")
_ANCHORED_HEADING = re.compile(r'(?:<p><a id="([^"]*)"></a></p>\n)<h(\d)>(.*)</h\2>\n')
_COMMONMARK = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class WirebookExtension(Extension):
    def __init__(self, **settings: Any) -> None:
        self.config = {
            "schemas": ["", "A site folder, .proto files or a descriptor set."],
            "include": [[], "Further folders in which to look for imports."],
            "explorer": ["", "The address of a Wirebook site's explorer, for examples to open in."],
        }
        super().__init__(**settings)

    def extendMarkdown(self, md: Markdown) -> None:
        made: list[str] = []
        md.preprocessors.register(
            _Expander(md, self, made), "wirebook", _AFTER_WHITESPACE_BEFORE_FENCES
        )
        md.parser.blockprocessors.register(
            _Inserter(md.parser, made), "wirebook", _BEFORE_ANY_OTHER_BLOCK
        )


class _Expander(Preprocessor):
    """Puts a placeholder where each directive was, before fenced code is taken out."""

    def __init__(self, md: Markdown, extension: Extension, made: list[str]) -> None:
        super().__init__(md)
        self._extension, self._made = extension, made

    def run(self, lines: list[str]) -> list[str]:
        # MkDocs gives the page, its neighbours and its settings to a processor of its own.
        try:
            mkdocs: Any = self.md.treeprocessors["relpath"]
        except KeyError:
            mkdocs = None
        settings = self._extension.getConfigs()
        try:
            embedding, name = _embedding_for(mkdocs, lines, settings)
            blocks = embedding.blocks_of(name, lines, settings["explorer"])
        except BuildError as error:
            if mkdocs:  # Its command prints these plainly, and any other with a traceback.
                raise click.ClickException("\n".join(map(str, error.diagnostics))) from None
            raise
        lines = list(lines)
        for first, last, text in reversed(blocks):
            indent = lines[first][: len(lines[first]) - len(lines[first].lstrip())]
            lines[first:last] = ["", f"{indent}\x02wirebook:{len(self._made)}\x03", ""]
            self._made.append(_COMMONMARK.render(text))
        return lines


class _Inserter(BlockProcessor):
    """Each definition's heading is an element, so that it joins the page's table of contents."""

    def __init__(self, parser: Any, made: list[str]) -> None:
        super().__init__(parser)
        self._made = made

    def test(self, parent: Element, block: str) -> bool:
        return bool(_PLACEHOLDER.fullmatch(block.strip("\n")))

    def run(self, parent: Element, blocks: list[str]) -> None:
        stash = self.parser.md.htmlStash
        pieces = _ANCHORED_HEADING.split(self._made[int(_PLACEHOLDER.findall(blocks.pop(0))[0])])
        for index in range(0, len(pieces), 4):
            if pieces[index]:
                SubElement(parent, "p").text = stash.store(
                    f'<div class="wirebook">{pieces[index]}</div>'
                )
            if heading := pieces[index + 1 : index + 4]:
                anchor, level, title = heading
                SubElement(parent, f"h{level}", id=anchor).text = AtomicString(plain_text(title))


def _embedding_for(
    mkdocs: Any, lines: list[str], settings: dict[str, Any]
) -> tuple[Embedding, str]:
    """The site around the page that is being converted, and that page's name."""
    if not settings["schemas"]:
        raise BuildError("the extension `wirebook` needs the setting `schemas`")
    folder = Path(mkdocs.config.config_file_path).parent if mkdocs else Path()
    source, includes = (
        folder / settings["schemas"],
        tuple(folder / one for one in settings["include"]),
    )
    if mkdocs is None:
        return Embedding(source, includes, {"page": ("", lines)}), "page"
    return _mkdocs_site(source, includes, mkdocs.files), mkdocs.file.src_uri


@lru_cache(maxsize=1)
def _mkdocs_site(source: Path, includes: tuple[Path, ...], files: Any) -> Embedding:
    """Each build has new `files`, so one that follows an edit reads the schemas again."""
    pages = {
        file.src_uri: (unquote(file.url).removeprefix("./"), file.content_string.splitlines())
        for file in files.documentation_pages()
    }
    return Embedding(source, includes, pages)
