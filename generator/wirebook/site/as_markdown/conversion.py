"""A page's HTML as GitHub's Markdown.

Going by the HTML means that whatever a page can show, its Markdown shows too. General converters
are too slow for a large site, and lose the code blocks and tables inside a table's cells.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from html import escape
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element
Relink: TypeAlias = Callable[[str], str | None]
"""From a link as the HTML has it to the Markdown's. None leaves only its text."""

_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("p", "pre", "ul", "ol", "li", "dl", "dt", "dd", "table", "blockquote", "hr"),
    *("div", "section", "header", "details", "summary", "figure", "figcaption"),
}
_EMPHASIS = {"strong": "**", "b": "**", "em": "*", "i": "*", "s": "~~", "del": "~~"}
_LEFT_OUT = {"permalink", "tag", "legend", "drop-zone", "callout-label"}
"""The classes of what needs a browser, or what GitHub adds by itself."""
_ALERTS = {"note", "tip", "important", "warning", "caution"}
_LANGUAGES = {"command": "shell", "proto": "protobuf"}
_SPECIAL = re.compile(r"[\\`*\[\]<~$]|&(?=#?\w+;)|_(?:(?<![^\W_]_)|(?![^\W_]))")
_STARTS_A_BLOCK = re.compile(r"\d+(?=[.)](?: |$))|(?=[#>=|]|[-+](?:[- ]|$))")
_BREAK = "<br>"


def escaped(text: str) -> str:
    """Markdown that shows this text as it is, anywhere but at the start of a line."""
    text = text.replace("\n", " ")
    return _SPECIAL.sub(r"\\\g<0>", text) if _SPECIAL.search(text) else text


def to_markdown(markup: str, relink: Relink) -> str:
    return "\n\n".join(_Writer(relink).blocks(_parsed(markup))) + "\n"


def text_of_code(markup: str) -> str:
    """What the last code block of a page says."""
    return _text(_parsed(markup).findall(".//pre")[-1])


def _parsed(markup: str) -> Element:
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, collect_ids=False)
    # libxml2 takes `<wbr>`, a place where a name may wrap, for an element with content.
    body = etree.fromstring(f"<body>{markup.replace('<wbr>', '')}</body>", parser)[0]
    etree.strip_elements(body, "script", "style", "svg", with_tail=False)
    return body


class _Writer:
    def __init__(self, relink: Relink) -> None:
        self._relink = relink
        self._address = cache(self._address_of)

    def blocks(self, parent: Element) -> Iterator[str]:
        for part in self._parts(parent):
            if not isinstance(part, str):
                yield from self._block(part)
            elif start := _STARTS_A_BLOCK.match(part):
                yield f"{start[0]}\\{part[start.end() :]}"
            else:
                yield part

    def _parts(self, parent: Element) -> list[Element | str]:
        """Its block elements, and each stretch of text between them as Markdown."""
        parts: list[Element | str] = []
        text = escaped(parent.text or "")
        for child in parent:
            if child.tag in _BLOCKS:
                parts += [text.strip(), child]
                text = ""
            else:
                text += self._inline(child)
            if tail := child.tail:
                text += escaped(tail)
        return [part for part in (*parts, text.strip()) if part != ""]

    def _block(self, element: Element) -> Iterator[str]:
        tag = str(element.tag)
        if anchor := _anchor(element):
            yield anchor
        if tag in _HEADINGS:
            yield f"{_HEADINGS[tag]} {self._title(element)}"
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
            summary = escape(_text(element[0]).strip())
            element[0].clear(keep_tail=True)
            yield from [
                f"<details><summary>{summary}</summary>",
                *self.blocks(element),
                "</details>",
            ]
        else:
            yield from ["---"] if tag == "hr" else self.blocks(element)

    def _title(self, heading: Element) -> str:
        if len(heading) == 1 and not heading.text and heading[0].get("href", "").startswith("#"):
            heading[0].tag = "span"  # GitHub links each heading to itself.
        return re.sub(r"#(?=#*$)", r"\\#", self._line(heading).strip())

    def _header(self, header: Element) -> Iterator[str]:
        """A definition's heading, and then its kind, badges and origin on one line."""
        yield from (text for heading in header[:1] for text in self._block(heading))
        parts = (
            each for one in header[1:] for each in (one if "origin" in _classes(one) else [one])
        )
        if line := " · ".join(filter(None, map(self._inline, parts))):
            yield line

    def _list(self, element: Element) -> str:
        items = []
        for item in element.findall("li"):
            blocks = list(self.blocks(item))
            if "cards" in _classes(element) and blocks:
                blocks = [f"{blocks[0]}: {' '.join(blocks[1:])}".removesuffix(": ")]
            items.append(_hanging(_number_of(item, element) or "- ", blocks))
        return "\n".join(items)

    def _facts(self, element: Element) -> str:
        items = []
        for term, definition in zip(element.findall("dt"), element.findall("dd"), strict=False):
            blocks = list(self.blocks(definition))
            start = f"{_anchor(definition)}**{self._line(term).strip()}:**"
            if blocks and not blocks[0].startswith(("```", "<details>", "- ")):
                start += f" {blocks.pop(0)}"
            items.append(_hanging("- ", [start, *blocks]))
        return "\n".join(items)

    def _quote(self, element: Element) -> str:
        alert = next((f"[!{name.upper()}]\n" for name in _classes(element) if name in _ALERTS), "")
        if not alert and (label := element.find("strong[@class='callout-label']")) is not None:
            del label.attrib["class"]
        text = alert + "\n\n".join(self.blocks(element))
        return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))

    def _table(self, table: Element) -> Iterator[str]:
        """A cell can hold only one line, so one with code or a table is continued below."""
        lines, below = [], list[str]()
        rows = [*table.iterfind("*/tr"), *table.iterfind("tr")]
        tall = {
            cell
            for inner in table.iterdescendants("pre", "table")
            for cell in inner.iterancestors("td")
        }
        for row in (row for row in rows if len(row)):
            cells = ["See below." if cell in tall else self._cell(cell) for cell in row]
            for cell in tall.intersection(row) if tall else ():
                name = cells[1] if len(cells) > 2 and _text(row[0]).isdecimal() else cells[0]
                below += [f"**{name}**", *self.blocks(cell)]
            depth = row.get("style", "").partition("--depth: ")[2]
            cells[0] = _anchor(row) + "&emsp;" * int(depth if depth.isdecimal() else 0) + cells[0]
            lines.append("| " + " | ".join([cell.replace("|", "\\|") for cell in cells]) + " |")
            if len(lines) == 1:
                lines.append("|" + "---|" * len(cells))
        yield from ["\n".join(lines), *below]

    def _cell(self, parent: Element) -> str:
        if not len(parent):
            return escaped(parent.text or "").strip()
        lines = []
        for part in self._parts(parent):
            if isinstance(part, str):
                lines.append(part)
            elif part.tag == "li" and "notes" not in _classes(parent):
                lines.append((_number_of(part, parent) or "• ") + self._cell(part))
            elif line := self._cell(part):
                lines.append(line)
        return _BREAK.join(lines)

    def _line(self, element: Element) -> str:
        text = escaped(element.text or "")
        for child in element:
            text += self._inline(child) + escaped(child.tail or "")
        return text

    def _inline(self, element: Element) -> str:
        tag, classes = element.tag, _classes(element)
        if classes and not _LEFT_OUT.isdisjoint(classes):
            return ""
        if tag == "a":
            text, address = self._line(element), self._address(element.get("href", ""))
            if not address and "needs-script" in classes:
                return ""
            return _anchor(element) + (f"[{text}]({address})" if address else text)
        if tag == "code" or (classes and classes[0].startswith("run-")):
            return self._code(element)
        if tag == "br":
            return _BREAK
        if tag == "img":
            return f"![{escaped(element.get('alt', ''))}]({self._address(element.get('src', ''))})"
        if "json-name" in classes:
            return f"({self._code(element)} in JSON)"
        text, mark = self._line(element), "*" if "label" in classes else _EMPHASIS.get(str(tag))
        if mark and (words := text.strip()):
            text = text.replace(words, mark + words + mark, 1)
        return _anchor(element) + text

    def _code(self, element: Element) -> str:
        text = _text(element).replace("\n", " ")
        ticks = _ticks_around(text, 1)
        pad = " " if text[:1] in ("`", " ") or text[-1:] in ("`", " ") else ""
        span = f"{ticks}{pad}{text}{pad}{ticks}" if text.strip() else ""
        address = len(element) and self._address(element[0].get("href", ""))
        return f"[{span}]({address})" if address else span

    def _address_of(self, link: str) -> str:
        address = (link and self._relink(link)) or ""
        return re.sub(r"[ ()<>|\\]", lambda found: f"%{ord(found[0]):02X}", address)


def _classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def _text(element: Element) -> str:
    if not len(element):
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _anchor(element: Element) -> str:
    name = element.get("id")
    return f'<a id="{escape(name)}"></a>' if name else ""


def _number_of(item: Element, parent: Element) -> str | None:
    """Such as `3. `; None in a list that has no numbers."""
    if parent.tag != "ol":
        return None
    start = parent.get("start", "")
    return f"{item.get('value') or parent.index(item) + int(start if start.isdecimal() else 1)}. "


def _fenced(pre: Element) -> str:
    code, language = _text(pre).rstrip("\n"), pre.get("data-language", "")
    fence = _ticks_around(code, 3)
    return f"{fence}{_LANGUAGES.get(language, language)}\n{code}\n{fence}"


def _ticks_around(code: str, fewest: int) -> str:
    runs = re.findall("`+", code) if "`" in code else ()
    return "`" * max([fewest, *(len(run) + 1 for run in runs)])


def _hanging(mark: str, blocks: list[str]) -> str:
    """A list's item. A list inside it follows at once, which keeps both tight."""
    text = "".join(("\n" if block.startswith("- ") else "\n\n") + block for block in blocks)
    return mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text.lstrip("\n"))
