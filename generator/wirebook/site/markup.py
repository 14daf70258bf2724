"""What comments and pages share: CommonMark, tables, coloured code and links by name."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from wirebook.site.highlight import code_block

_NAME_LINK = re.compile(r"\[((?:[^\[\]`]|`[^`]*`)+)\]\[(\.?[A-Za-z_][\w./-]*)?\]")
_BREAK_POINT = re.compile(r"(?<=[_./])(?=[^_/])|(?<=[a-z])(?=[A-Z])")
_UNBROKEN_LENGTH = 20
_TAG = re.compile(r"<[^>]*>")


def parser(*, allow_html: bool) -> MarkdownIt:
    """A parser that turns `[text][pkg.Name]` and `[pkg.Name][]` into links that have no address.

    Such a `link_open` token has `meta["name"]`, and its user gives it an address or unlinks it.
    Where `env["is_link"]` is given and is false for a name, the brackets stay text.
    """
    markdown = MarkdownIt("commonmark", {"html": allow_html}).enable(["table", "strikethrough"])
    markdown.inline.ruler.before("link", "name_link", _name_link)
    markdown.add_render_rule("fence", _code)
    markdown.add_render_rule("code_block", _code)
    markdown.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>\n')
    markdown.add_render_rule("table_close", lambda *_: "</table></div>\n")
    for cell in ("th_open", "td_open"):
        markdown.add_render_rule(cell, _cell)
    return markdown


@lru_cache(maxsize=2**14)
def breakable(name: str) -> Markup:
    """A long name with places to wrap, so that it neither widens a column nor breaks mid-word."""
    text, is_long = html.escape(name), len(name) > _UNBROKEN_LENGTH and " " not in name
    return Markup(_BREAK_POINT.sub("<wbr>", text) if is_long else text)


def plain_text(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", markup)).split())


def _name_link(state: StateInline, silent: bool) -> bool:
    found = _NAME_LINK.match(state.src, state.pos, state.posMax)
    if not found or silent or state.linkLevel:
        return False
    before, name = state.src[state.pos - 1 : state.pos], found[2] or found[1].strip("`")
    is_subscript = before.isalnum() or before in ("]", "_")
    if is_subscript or normalizeReference(name) in state.env.get("references", ()):
        return False
    if (is_link := state.env.get("is_link")) and not is_link(name):
        return False
    state.push("link_open", "a", 1).meta = {"name": name}
    end, state.pos, state.posMax = state.posMax, found.start(1), found.end(1)
    if found[2]:
        state.linkLevel += 1
        state.md.inline.tokenize(state)
        state.linkLevel -= 1
    else:
        code = state.push("code_inline", "code", 0)
        code.content = name
    state.push("link_close", "a", -1)
    state.pos, state.posMax = found.end(), end
    return True


def _code(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    token = tokens[index]
    return str(code_block(token.content, next(iter(token.info.split()), "")))


def _cell(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Alignment as a class, since the content policy forbids style attributes."""
    token = tokens[index]
    side = str(token.attrs.get("style", "")).partition(":")[2]
    return f'<{token.tag} class="align-{side}">' if side else f"<{token.tag}>"
