"""Comments from schemas as HTML, and as the plain sentence that lists and search show."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from wirebook.site import markup
from wirebook.site.highlight import code_block
from wirebook.site.reference.inline import Resolve, html_of
from wirebook_explorer.core.wording import first_sentence
from wirebook_explorer.schema.prose import Block, blocks_of

# Most paragraphs have no markup but code spans, and parsing them all would double a large build.
_CODE_SPAN = re.compile(r"(?<!`)`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)")
_INLINE_MARKUP = re.compile(r"[*\[~`\0]|://|(?<![^\W_])_")
_LINK_DEFINITION = re.compile(r"""(?m)^\[([^\[\]\n]+)\]: +<?(https?://[^\s<>]+)>?(?: +".*")?$""")


def render(comment: str, resolve: Resolve) -> Markup:
    text, addresses = _without_link_definitions(comment)
    writer, blocks = _Writer(resolve, addresses), blocks_of(text)
    if len(blocks) == 1 and blocks[0].kind == "paragraph":  # As nearly every comment is.
        return Markup(f"<p>{writer.inline(blocks[0].text)}</p>\n")
    return Markup("".join(writer.blocks(blocks)))


def phrase(text: str) -> Markup:
    """Part of a sentence, such as a rule's."""
    return Markup(_Writer(lambda _: None, {}).inline(" ".join(text.split())))


def summary(comment: str, resolve: Resolve) -> str:
    """The first sentence, as plain text."""
    text, addresses = _without_link_definitions(comment)
    opening = blocks_of(text.strip("\n").partition("\n\n")[0])
    sentence = first_sentence("".join(_Writer(resolve, addresses).words(opening)).strip())
    return " ".join(sentence.split())


def words(comment: str, resolve: Resolve) -> str:
    """All of it, as plain text on one line."""
    if not _INLINE_MARKUP.search(comment):
        return " ".join(comment.split())
    text = _CODE_SPAN.sub(r"\1", comment)
    if _INLINE_MARKUP.search(_CODE_SPAN.sub(".", comment)):
        text, addresses = _without_link_definitions(comment)
        text = "".join(_Writer(resolve, addresses).words(blocks_of(text)))
    return " ".join(text.split())


def _without_link_definitions(comment: str) -> tuple[str, dict[str, str]]:
    """Take out each `[label]: address` line whose label the text uses. Any other is prose."""
    if "]:" not in comment:
        return comment, {}
    prose = re.sub(r"(`+)[^`]*\1", "", _LINK_DEFINITION.sub("", comment)).casefold()
    addresses: dict[str, str] = {}

    def taken(definition: re.Match[str]) -> str:
        label, address = definition.groups()
        is_used = re.search(rf"(?<!\w)\[{re.escape(label.casefold())}\]", prose)
        return "" if is_used and addresses.setdefault(label, address) == address else definition[0]

    return _LINK_DEFINITION.sub(taken, comment), addresses


@dataclass(frozen=True, slots=True)
class _Writer:
    resolve: Resolve
    addresses: dict[str, str]

    def blocks(self, blocks: Sequence[Block]) -> Iterator[str]:
        # The items of one list have marks that end alike.
        for ending, run in groupby(blocks, lambda block: block.kind == "item" and block.mark[-1]):
            group = list(run)
            yield from [self._list(group)] if ending else map(self._block, group)

    def inline(self, text: str) -> str:
        has_code = "`" in text
        if _INLINE_MARKUP.search(_CODE_SPAN.sub(".", text) if has_code else text):
            return html_of(text, self.resolve, self.addresses)
        escaped = html.escape(text, quote=False).replace("\n", "<br>\n")
        return _CODE_SPAN.sub(r"<code>\1</code>", escaped) if has_code else escaped

    def words(self, blocks: Sequence[Block]) -> Iterator[str]:
        """The blocks as plain text, in which an item keeps its bullet or number."""
        for block in blocks:
            if block.kind == "item":
                yield f"{block.mark}\t"  # With a space, `1.` would end the sentence.
            if block.kind in ("code", "table"):
                yield " ".join(block.text.split()) + " "
            elif block.text:
                yield markup.plain_text(self.inline(block.text)) + " "
            yield from self.words(block.children)

    def _block(self, block: Block) -> str:
        match block.kind:
            case "code":
                return str(code_block(block.text, block.mark))
            case "table":
                return html_of(block.text, self.resolve, self.addresses)
            case "heading":  # A comment's headings are not the page's.
                return f'<p class="comment-heading">{self.inline(block.text)}</p>\n'
            case "rule":
                return "<hr>\n"
            case "quote" if block.mark:
                return (
                    f'<blockquote class="callout {block.mark.lower()}">'
                    f'<strong class="callout-label">{block.mark}</strong>\n'
                    f"{''.join(self.blocks(block.children))}</blockquote>\n"
                )
            case "quote":
                return f"<blockquote>{''.join(self.blocks(block.children))}</blockquote>\n"
            case "indented":
                return f'<div class="indented">{"".join(self.blocks(block.children))}</div>\n'
        return f"<p>{self.inline(block.text)}</p>\n"

    def _list(self, items: list[Block]) -> str:
        """Items keep the numbers that they were given, unless every one is 1."""
        numbers = [item.mark[:-1] for item in items]
        is_counted = len(items) > 1 and set(numbers) == {"1"}
        rows = []
        for item, number in zip(items, numbers, strict=True):
            first, *rest = self.blocks(item.children)
            if item.children[0].kind == "paragraph":
                first = first.removeprefix("<p>").removesuffix("</p>\n")
            opening = f'<li value="{number}">' if number and not is_counted else "<li>"
            rows.append(f"{opening}{first}\n{''.join(rest)}</li>\n")
        tag = "ol" if numbers[0] else "ul"
        return f"<{tag}>\n{''.join(rows)}</{tag}>\n"
