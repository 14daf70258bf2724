"""A page's HTML as GitHub's Markdown.

Going by the HTML means that whatever a page can show, its Markdown shows too. General converters
are too slow for a large site, and lose the code blocks and tables inside a table's cells.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from html import escape
from itertools import groupby
from typing import TypeAlias

from lxml.html import HtmlElement, fragment_fromstring

Relink: TypeAlias = Callable[[str], str | None]
"""From a link as the HTML has it to the Markdown's. None leaves only its text."""
_Content: TypeAlias = HtmlElement | str

_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("p", "pre", "ul", "ol", "li", "dl", "dt", "dd", "table", "blockquote", "hr"),
    *("div", "section", "header", "details", "summary", "figure", "figcaption"),
}
_EMPHASIS = {"strong": "**", "b": "**", "em": "*", "i": "*", "s": "~~", "del": "~~"}
_NEEDS_A_BROWSER = {"permalink", "tag", "legend", "drop-zone"}
_ALERTS = {"note", "tip", "important", "warning", "caution"}
_LANGUAGES = {"command": "shell", "proto": "protobuf"}
_SPECIAL = re.compile(r"[\\`*\[\]<~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_A_BLOCK = re.compile(r"(?m)^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)(?:[#>=|]|[-+](?=[- ]|$)))")
_SPACES = re.compile(r"[ \t\r\n]+")
_BREAK = "<br>"


def escaped(text: str) -> str:
    """Markdown that shows this text as it is, anywhere but at the start of a line."""
    return _SPECIAL.sub(r"\\\g<0>", _SPACES.sub(" ", text))


def to_markdown(markup: str, relink: Relink) -> str:
    root = fragment_fromstring(markup.replace("<wbr>", ""), create_parent="div")
    return "\n\n".join(_Writer(relink).blocks(root)) + "\n"


def text_of_code(markup: str) -> str:
    """What the last code block of a page says."""
    return str(
        fragment_fromstring(markup, create_parent="div").findall(".//pre")[-1].text_content()
    )


class _Writer:
    def __init__(self, relink: Relink) -> None:
        self._relink = relink

    def blocks(self, parent: HtmlElement) -> Iterator[str]:
        for is_block, run in groupby(_contents(parent), _is_block):
            if is_block:
                yield from (
                    text for one in run if not isinstance(one, str) for text in self._block(one)
                )
            elif text := "".join(map(self._inline, run)).strip():
                yield _STARTS_A_BLOCK.sub(r"\1\\\2", text)

    def _block(self, element: HtmlElement) -> Iterator[str]:
        tag = str(element.tag)
        if (anchor := _anchor(element)) and tag not in _HEADINGS:
            yield anchor
        if tag in _HEADINGS:
            yield from filter(None, [anchor, f"{_HEADINGS[tag]} {self._title(element)}"])
        elif tag == "pre":
            yield _fenced(element)
        elif tag == "table":
            yield from self._table(element)
        elif tag in ("ul", "ol"):
            yield self._list(element)
        elif tag == "dl":
            yield self._facts(element)
        elif tag == "blockquote":
            yield self._quote(element)
        elif tag == "header":
            yield from self._header(element)
        elif tag == "details" and len(element) and element.find("ul") is None:
            summary = escape(element[0].text_content().strip())
            element[0].drop_tree()
            yield from [
                f"<details><summary>{summary}</summary>",
                *self.blocks(element),
                "</details>",
            ]
        else:
            yield from ["---"] if tag == "hr" else self.blocks(element)

    def _title(self, heading: HtmlElement) -> str:
        for link in heading.findall("a"):
            if len(heading) == 1 and link.get("href", "").startswith("#") and not heading.text:
                link.tag = "span"  # GitHub links each heading to itself.
        return re.sub(r"#(?=#*$)", r"\#", self._line(heading))

    def _header(self, header: HtmlElement) -> Iterator[str]:
        """A definition's heading, and then its kind, badges and origin on one line."""
        heading, *rest = header
        yield from self._block(heading)
        parts = (each for one in rest for each in (one if "origin" in one.classes else [one]))
        if line := " · ".join(filter(None, map(self._inline, parts))):
            yield line

    def _list(self, element: HtmlElement) -> str:
        items = []
        for number, item in enumerate(element.findall("li"), int(element.get("start", "1"))):
            mark = f"{item.get('value', number)}. " if element.tag == "ol" else "- "
            blocks = list(self.blocks(item))
            if "cards" in element.classes:
                blocks = [f"{blocks[0]}: {' '.join(blocks[1:])}".removesuffix(": ")]
            items.append(_hanging(mark, _joined(blocks)))
        return "\n".join(items)

    def _facts(self, element: HtmlElement) -> str:
        items = []
        for term, definition in zip(element.findall("dt"), element.findall("dd"), strict=False):
            blocks = list(self.blocks(definition))
            start = f"{_anchor(definition)}**{self._line(term)}:**"
            is_prose = bool(blocks) and not blocks[0].startswith(("```", "<details>", "- "))
            blocks[:is_prose] = [f"{start} {blocks[0]}" if is_prose else start]
            items.append(_hanging("- ", _joined(blocks)))
        return "\n".join(items)

    def _quote(self, element: HtmlElement) -> str:
        alert = next((f"[!{name.upper()}]\n" for name in element.classes if name in _ALERTS), "")
        for label in element.find_class("callout-label") if alert else ():
            label.drop_tree()
        text = alert + "\n\n".join(self.blocks(element))
        return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))

    def _table(self, table: HtmlElement) -> Iterator[str]:
        """A cell can hold only one line, so one with code or a table is continued below."""
        lines, below = [], list[str]()
        for row in table.xpath("tr | */tr"):
            cells = []
            for cell in row:
                if cell.find(".//pre") is None and cell.find(".//table") is None:
                    cells.append(self._cell(cell))
                else:
                    title = self._line(row[1 if len(row) > 2 and cells[0].isdecimal() else 0])
                    below += [f"**{title}**", *self.blocks(cell)]
                    cells.append("See below.")
            indent = re.search(r"--depth: (\d+)", row.get("style", ""))
            cells[0] = _anchor(row) + "&emsp;" * (int(indent[1]) if indent else 0) + cells[0]
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
            if len(lines) == 1:
                lines.append("|" + "---|" * len(cells))
        yield from ["\n".join(lines), *below]

    def _cell(self, parent: HtmlElement) -> str:
        lines = []
        for is_block, run in groupby(_contents(parent), _is_block):
            if not is_block:
                lines.append("".join(map(self._inline, run)).strip())
                continue
            for block in (one for one in run if not isinstance(one, str)):
                is_listed = block.tag == "li" and "notes" not in parent.classes
                mark = (
                    f"{block.get('value', parent.index(block) + 1)}. "
                    if parent.tag == "ol"
                    else "• "
                )
                lines.append((mark if is_listed else "") + self._cell(block))
        return _BREAK.join(filter(None, lines))

    def _line(self, element: HtmlElement) -> str:
        return "".join(map(self._inline, _contents(element))).strip()

    def _inline(self, content: _Content) -> str:
        if isinstance(content, str):
            return escaped(content)
        tag, classes = content.tag, content.get("class", "").split()
        if tag in ("script", "style", "svg") or not _NEEDS_A_BROWSER.isdisjoint(classes):
            return ""
        if tag == "br":
            return _BREAK
        if tag == "img":
            return f"![{escaped(content.get('alt', ''))}]({self._address(content, 'src')})"
        if tag == "code" or any(name.startswith("run-") for name in classes):
            return self._code(content)
        text = "".join(map(self._inline, _contents(content)))
        if tag == "a":
            address = self._address(content, "href")
            is_pointless = not address and "needs-script" in classes
            return (
                ""
                if is_pointless
                else _anchor(content) + (f"[{text}]({address})" if address else text)
            )
        if "json-name" in classes:
            return f"({self._code(content)} in JSON)"
        mark = "*" if "label" in classes else _EMPHASIS.get(str(tag), "")
        return _anchor(content) + (
            text.replace(text.strip(), mark + text.strip() + mark, 1) if text.strip() else text
        )

    def _code(self, element: HtmlElement) -> str:
        text = _SPACES.sub(" ", element.text_content())
        ticks, link = _ticks_around(text, 1), element.find("a")
        pad = " " if text[:1] in ("`", " ") or text[-1:] in ("`", " ") else ""
        span = f"{ticks}{pad}{text}{pad}{ticks}" if text.strip() else ""
        address = link is not None and self._address(link, "href")
        return f"[{span}]({address})" if address else span

    def _address(self, element: HtmlElement, attribute: str) -> str:
        address = self._relink(element.get(attribute, "")) or ""
        return re.sub(r"[ ()<>|\\]", lambda found: f"%{ord(found[0]):02X}", address)


def _contents(element: HtmlElement) -> Iterator[_Content]:
    """Its text and its child elements, in order. Comments are passed over."""
    if element.text:
        yield element.text
    for child in element:
        if isinstance(child.tag, str):
            yield child
        if child.tail:
            yield child.tail


def _is_block(content: _Content) -> bool:
    return not isinstance(content, str) and content.tag in _BLOCKS


def _anchor(element: HtmlElement) -> str:
    name = element.get("id")
    return f'<a id="{escape(name)}"></a>' if name else ""


def _fenced(pre: HtmlElement) -> str:
    code, language = pre.text_content().rstrip("\n"), pre.get("data-language", "")
    fence = _ticks_around(code, 3)
    return f"{fence}{_LANGUAGES.get(language, language)}\n{code}\n{fence}"


def _ticks_around(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def _joined(blocks: list[str]) -> str:
    """The blocks of a list's item. A list inside it follows at once, which keeps both tight."""
    return "".join(("\n" if block.startswith("- ") else "\n\n") + block for block in blocks).lstrip(
        "\n"
    )


def _hanging(mark: str, text: str) -> str:
    return mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text)
