"""The layout of a comment: its paragraphs, lists, examples and tables.

A comment is prose first and Markdown second. A mark such as `>` or `-` makes a block only where
it was plainly meant to, and is text everywhere else, such as where wrapping began a line with it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from textwrap import dedent, indent
from typing import Literal

Kind = Literal["paragraph", "heading", "rule", "code", "table", "item", "quote", "indented"]

# Most lines are like this, and no block starts at one. Not asking speeds a large build.
_PLAIN_LINE = re.compile(r"[A-Za-z][^|\n\t]*[^|\s{\[(]")
_PLAIN_PARAGRAPHS = re.compile(rf"{_PLAIN_LINE.pattern}(?:\n\n?{_PLAIN_LINE.pattern})*+")
_FENCE = re.compile(r" *(`{3,}|~{3,}) *([\w+#.-]*)")
_HEADING = re.compile(r"(?:#{2,6} +|# +(?![a-z]))(\S.*)")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}")
_TABLE_RULE = re.compile(r" *\|? *:?-+:? *(?:\| *:?-+:? *)*\|?")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ITEM = re.compile(r" *([-+*]|\d{1,9}[.)]) +(?=\S)")
# Not a comparison, such as `> 0 means on` or `> MAX is refused`.
_QUOTE = re.compile(r"""> +(?:[A-Z][a-z ]|[A-Z]+:|[*_"\[]|[^ -~])""")
_ALERT = re.compile(r"> \[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_BRACKETS = (
    (re.compile(r"[{\[(]$"), re.compile(r"^[}\])].*(?<![{\[(])$")),
    (re.compile(r"^<pre>(?!.*</pre>)"), re.compile(r"</pre>")),
)
_COLONS = (":", "\N{FULLWIDTH COLON}")
_LEAD_IN_ENDS = (*_COLONS, ".", "\N{IDEOGRAPHIC FULL STOP}")
# Words lined up with spaces, or the border of a drawn table.
_COLUMNS = re.compile(r"[^\s.:;!?,] {3,}\S|^[+|][-=+| ]{3}|\|$")
_BRACES_OR_YAML = re.compile(r"(?m)[{}]$|^ *(?:[\w-]+:|- [a-z_]+: .*)\n +[a-z_\"'@/]+:")
# How an entry of a line-by-line list begins: `name: `, `0 = `, `ACTIVE - `.
_LABEL = re.compile(r"\S+(?: ?:| =>?| --?| ->) \S")
_OPEN_LINK = re.compile(r"\[[A-Za-z`][^\])]*$")
_WORD = re.compile(r"[(\"']?[^\W\d_]+(?:['-][^\W\d_]+)*[)\"',.;]*")
# A code span is matched only so that brackets inside it are passed over.
_LINK = re.compile(
    r"(`+)[^`]+\1|(?<![\w\]])\[(?P<words>[^\[\]]+)\]"
    r"(?:\[\.?\w+(?:\.\w+)+\]|(?<=[A-Za-z`]\])\[\]|\(https?://[^\s()]+\))"
)
_NARROWEST_WRAP = 60
"""Nobody wraps comments at fewer columns, so a shorter line was ended on purpose."""
_DEEPEST = 12


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str = ""
    """In a paragraph, a line break is one that the author meant: wrapped lines are joined."""
    mark: str = ""
    """An item's bullet or number, the language of code, or a quote's label, such as `Note`."""
    children: Sequence[Block] = ()
    """What an item, a quote or an indented passage holds."""


def blocks_of(comment: str) -> list[Block]:
    if _PLAIN_PARAGRAPHS.fullmatch(comment) and "   " not in comment:
        return [Block("paragraph", _unwrapped(text.split("\n"))) for text in comment.split("\n\n")]
    lines = [line.rstrip() for line in comment.expandtabs(4).split("\n")]
    return list(_Reader(lines, depth=0).blocks())


def as_text(comment: str) -> str:
    """The comment as lines for a place that wraps text itself, and that has no links.

    A link is reduced to its words. Other inline Markdown stays as it is written.
    """
    return _lines_of(blocks_of(comment))


def _lines_of(blocks: Sequence[Block]) -> str:
    lines = []
    for block in blocks:
        if block.kind == "item":
            lines.append(f"{block.mark} {indent(_lines_of(block.children), '  ').lstrip()}")
        elif block.kind == "quote" and block.mark:
            lines.append(f"{block.mark}: {_lines_of(block.children)}")
        elif block.children:
            lines.append(indent(_lines_of(block.children), "> " if block.kind == "quote" else "  "))
        elif block.kind == "code":
            lines.append(indent(block.text, "  "))
        else:
            lines.append(_without_links(block.text))
    return "\n".join(lines)


def _without_links(text: str) -> str:
    return _LINK.sub(lambda found: found["words"] or found[0], text)


_Found = tuple[Block, int] | None
"""A block and how many lines it takes, if one starts at the reader's line."""


class _Reader:
    """Goes through lines, asking at each whether a block starts. If none does, it is prose."""

    def __init__(self, lines: list[str], depth: int) -> None:
        self._lines = lines
        self._depth = depth
        self._at = 0
        self._paragraph: list[str] = []
        self._last_mark = ""
        """The mark of the block before this line, if that is an item."""

    def blocks(self) -> Iterator[Block]:
        finders: list[Callable[[str], _Found]] = [self._fence, self._table, self._heading_or_rule]
        if self._depth < _DEEPEST:
            finders += self._item, self._quote, self._indented, self._bracketed
        while self._at < len(self._lines):
            line = self._lines[self._at]
            may_start = line and not _PLAIN_LINE.fullmatch(line)
            found = (
                next(filter(None, (find(line) for find in finders)), None) if may_start else None
            )
            if found or not line:
                yield from self._end_paragraph()
            else:
                self._paragraph.append(line.lstrip())
                self._last_mark = ""
            if found:
                yield found[0]
                self._last_mark = found[0].mark if found[0].kind == "item" else ""
            self._at += found[1] if found else 1
        yield from self._end_paragraph()

    def _end_paragraph(self) -> Iterator[Block]:
        lines, self._paragraph = self._paragraph, []
        if len(lines) > 1 and 2 * sum(bool(_COLUMNS.search(line)) for line in lines) > len(lines):
            yield Block("code", "\n".join(lines))
        elif lines:
            yield Block("paragraph", _unwrapped(lines))

    def _fence(self, line: str) -> _Found:
        if opening := _FENCE.fullmatch(line):
            fence, rest = opening[1], self._rest()
            for length, closing in enumerate(map(str.strip, rest)):
                if closing.startswith(fence) and not closing.strip(fence[0]):
                    return Block("code", dedent("\n".join(rest[:length])), opening[2]), length + 2
        return None

    def _table(self, line: str) -> _Found:
        if "|" not in line:
            return None
        rows = [line, *takewhile(lambda row: "|" in row, self._rest())]
        if len(rows) < 2 or not _TABLE_RULE.fullmatch(rows[1]):
            return None
        # Markdown would drop the cells that a row has too many.
        widths = [
            len(_CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))) for row in rows
        ]
        kind: Kind = "table" if max(widths) == widths[0] == widths[1] else "code"
        return Block(kind, dedent("\n".join(rows))), len(rows)

    def _heading_or_rule(self, line: str) -> _Found:
        if self._paragraph or not any(rest := self._rest()):
            return None
        if heading := _HEADING.fullmatch(line):
            return Block("heading", heading[1]), 1
        return (Block("rule", line), 1) if _RULE.fullmatch(line) and not rest[0] else None

    def _item(self, line: str) -> _Found:
        if not (item := _ITEM.match(line)) or _RULE.fullmatch(line.lstrip()):
            return None
        mark, text, margin = item[1], line[item.end() :], _indentation(line)
        body = self._item_body(line, margin)
        is_example = margin and body and _BRACES_OR_YAML.search("\n".join([line, *body]))
        following = next(filter(None, self._rest()[len(body) :]), "")
        if is_example or not self._is_in_a_list(mark, text, following):
            return None
        inset = min([item.end(), *(n for n in map(_indentation, body) if n > margin)])
        inner = [text, *(one[min(inset, _indentation(one)) :] for one in body)]
        return Block("item", mark=mark, children=self._inside(inner)), len(inner)

    def _is_in_a_list(self, mark: str, text: str, following: str) -> bool:
        """Whether a marked line has a lead-in or a neighbour, unlike `* means all` or `size - 1`.

        `following` is the first line after all that would belong to the item.
        """
        before = next(filter(None, reversed(self._lines[: self._at])), "")
        neighbour = _ITEM.match(following)
        has_sibling = mark[-1] in (self._last_mark[-1:], neighbour and neighbour[1][-1])
        if before.endswith(_COLONS):
            return True
        if not self._paragraph or before.endswith(_LEAD_IN_ENDS):
            return has_sibling
        is_subtraction = text[0].isdigit() and not mark[0].isdigit()
        if len(before) > _NARROWEST_WRAP:
            return has_sibling and not is_subtraction
        return has_sibling or (self._depth > 0 and not is_subtraction)

    def _item_body(self, line: str, margin: int) -> list[str]:
        """The lines after `line` that are indented past `margin`, or wrap without indenting."""
        rest, length = self._rest(), 0
        for index, (previous, current) in enumerate(pairwise([line, *rest])):
            if not current:
                continue
            is_wrapped = previous and _is_wrapped(previous, current.lstrip(), _NARROWEST_WRAP)
            offset = _indentation(current) - margin
            starts_block = _ITEM.match(current) or _FENCE.fullmatch(current)
            if (starts_block and offset < 2) or (offset < 1 and not is_wrapped):
                break
            length = index + 1
        return rest[:length]

    def _quote(self, line: str) -> _Found:
        is_mid_sentence = self._paragraph and not self._paragraph[-1].endswith(_LEAD_IN_ENDS)
        is_set_apart = self._at > 0 and not self._paragraph and re.match("> +[a-z]", line)
        if is_mid_sentence or not (is_set_apart or _QUOTE.match(line)):
            return None
        lines = [line, *takewhile(lambda one: one == ">" or one.startswith("> "), self._rest())]
        inner, label = [one[2:] for one in lines], ""
        if alert := _ALERT.fullmatch(line):
            inner, label = inner[1:], alert[1].capitalize()
        return Block("quote", mark=label, children=self._inside(inner)), len(lines)

    def _indented(self, line: str) -> _Found:
        """An example, which keeps its layout; or indented sentences, which wrap as others do."""
        if not line.startswith(" "):
            return None
        lines = [line, *takewhile(lambda one: one[:1] in ("", " "), self._rest())]
        text = dedent("\n".join(lines)).rstrip()
        lines = text.split("\n")
        before = self._paragraph[-1] if self._paragraph else ""
        is_prose = _reads_as_prose(text)
        if before and not before.endswith(_LEAD_IN_ENDS):
            is_hanging = is_prose or len(before) > _NARROWEST_WRAP
            if is_hanging and _is_wrapped(before, line.lstrip(), _NARROWEST_WRAP):
                return None
        if is_prose and (before or _indentation(line) < 4):
            return Block("indented", children=self._inside(lines)), len(lines)
        return Block("code", text), len(lines)

    def _bracketed(self, line: str) -> _Found:
        """An example that starts at the margin: one in braces, say, or between `<pre>` tags."""
        for opening, closing in _BRACKETS:
            if opening.search(line):
                lines = [line]
                for following in self._rest():
                    lines.append(following)
                    if closing.search(following):
                        return Block("code", "\n".join(lines)), len(lines)
        return None

    def _rest(self) -> list[str]:
        return self._lines[self._at + 1 :]

    def _inside(self, lines: list[str]) -> list[Block]:
        return list(_Reader(lines, self._depth + 1).blocks())


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _reads_as_prose(text: str) -> bool:
    """Whether it is sentences, going by its words outside code spans and by its line ends."""
    words = re.sub(r"\S*(`+)[^`]+\1\S*", "code", _without_links(text)).split()
    has_layout = _COLUMNS.search(text) or _BRACES_OR_YAML.search(text)
    plain = sum(bool(_WORD.fullmatch(word)) for word in words)
    return not has_layout and plain >= 0.7 * len(words) and (plain > 5 or text.endswith("."))


def _unwrapped(lines: list[str]) -> str:
    """A paragraph's lines, joined wherever one ends only because it was full."""
    if len(lines) == 1:
        return lines[0]
    width = max(_NARROWEST_WRAP, min(max(map(len, lines)), 100) * 3 // 4)
    is_list = sum(bool(_LABEL.match(line)) for line in lines) > 1
    text = lines[0]
    for previous, line in pairwise(lines):
        is_entry = is_list and _LABEL.match(line)
        text += (" " if _is_wrapped(previous, line, width) and not is_entry else "\n") + line
    return text


def _is_wrapped(line: str, following: str, width: int) -> bool:
    """Whether `following` carries `line` on, because it did not fit or is the same sentence."""
    if _OPEN_LINK.search(line):
        return True  # A link's words were split to make room for its address.
    if line.endswith(":") or " " not in line.strip() + following:
        return False
    if len(line) + len(following.partition(" ")[0]) >= width:
        return not (line.endswith(_LEAD_IN_ENDS) and _LABEL.match(following))
    is_unfinished = len(line) > _NARROWEST_WRAP * 3 // 4 and not line.endswith((".", ";", "}"))
    return is_unfinished and following[0].islower() and not _LABEL.match(following)
