r"""The Markdown within a comment's sentences: emphasis, code spans and links.

Only what was plainly meant as Markdown counts, so `shelves/*/books/*`, `__main__`, `\d+\.` and
`&amp;` all stay as they are. There is no raw HTML and there are no images, and a link can lead only
to a definition or to a whole web or mail address.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from wirebook.site import markup

Resolve = Callable[[str], str | None]
"""Gives the link for the name in `[text][name]`, or None for an unknown one."""

_WHOLE_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"(https?://[^\s<>\"]*[\w/])")
_FULL_NAME = re.compile(r"\.?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[\w./-]+\.proto")

# Emphasis surrounds whole words: of ASCII, only a space or an opening bracket comes before it.
# Other characters may, since some languages put no spaces between words.
_WORD_START = r"(?:(?<![!-~])|(?<=[(\[]))"
_WORD_END = r"(?=[^!-~]|\Z|[.,:;!?)\]]+(?![!-~])|-\w|'s\b)"
_EMPHASIS = re.compile(
    rf"""{_WORD_START}
    (?P<mark> \*{{1,3}} | __? | ~~ )
    (?= [^\W_] | [`\[("'] | (?<=\*\*) [_$<\#@%+-] )   # Not `*.txt`, `**/` or `2 * 3`.
    (?P<text> (?: `[^`]*` | (?!(?P=mark)) [^`] )+ )
    (?<! [\s/\\] ) (?P=mark)
    {_WORD_END}""",
    re.VERBOSE,
)
_TAGS = {
    **dict.fromkeys(("*", "_"), ("em",)),
    **dict.fromkeys(("**", "__"), ("strong",)),
    "***": ("em", "strong"),
    "~~": ("s",),
}
_ESCAPED_EMPHASIS = re.compile(_WORD_START + r"\\([*_])([^\W_][^\\*_]*)\\\1" + _WORD_END)
# The backtick of an old-fashioned `quotation', or one whose partner was forgotten.
_LONE_BACKTICK = re.compile(r"`[^`\s][^`]*\s`[^\s`.,;:)]")


def html_of(markdown: str, resolve: Resolve, addresses: dict[str, str]) -> str:
    """A paragraph's content or a whole table. `addresses` holds each `[label]: address`."""
    references = {
        normalizeReference(label): {"href": href, "title": ""} for label, href in addresses.items()
    }
    env = {"references": references, "is_link": lambda name: _is_link(name, resolve)}
    tokens = _PARSER.parse(markdown, env)
    for token in tokens:
        token.hidden = token.tag == "p"
        if token.children:
            token.children = _linked(token.children, resolve)
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {})).strip()


def _is_link(name: str, resolve: Resolve) -> bool:
    """`[row][column]` and `[a-z][a-z.]` are not, but a full name is, even one that is unknown."""
    return bool(resolve(name) or _FULL_NAME.fullmatch(name))


def _emphasis(state: StateInline, silent: bool) -> bool:
    found = _EMPHASIS.match(state.src, state.pos, state.posMax)
    if silent or not found:
        return False
    if found["mark"] == "__" and " " not in found["text"]:  # A name, such as `__main__`.
        return False
    tags = _TAGS[found["mark"]]
    for tag in tags:
        state.push(f"{tag}_open", tag, 1)
    state.tokens += state.md.inline.parse(found["text"], state.md, state.env, [])
    for tag in reversed(tags):
        state.push(f"{tag}_close", tag, -1)
    state.pos = found.end()
    return True


def _literal(state: StateInline, silent: bool) -> bool:
    """Marks that are text. A backslash is an escape only where it prevents emphasis."""
    if escaped := _ESCAPED_EMPHASIS.match(state.src, state.pos, state.posMax):
        text, state.pos = f"{escaped[1]}{escaped[2]}{escaped[1]}", escaped.end()
    elif _LONE_BACKTICK.match(state.src, state.pos, state.posMax):
        text, state.pos = "`", state.pos + 1
    else:
        return False
    if not silent:
        state.pending += text
    return True


def _linked(tokens: list[Token], resolve: Resolve) -> list[Token]:
    """Give links by name their addresses, unlink unknown names, and link bare addresses."""
    kept: list[Token] = []
    opening: Token | None = None
    for token in tokens:
        if token.type == "link_open":
            opening = token
            if "name" in token.meta and (href := resolve(token.meta["name"])):
                token.attrs = {"href": href}
            token.hidden = not token.attrs
        elif token.type == "link_close" and opening:
            token.hidden, opening = opening.hidden, None
        if token.type == "text" and not opening and "://" in token.content:
            kept += _with_bare_addresses(token.content)
        else:
            kept.append(token)
    return kept


def _with_bare_addresses(text: str) -> list[Token]:
    tokens = []
    for index, piece in enumerate(_BARE_ADDRESS.split(text)):
        words = Token("text", "", 0, content=piece)
        if index % 2:
            opening = Token("link_open", "a", 1, attrs={"href": piece})
            tokens += [opening, words, Token("link_close", "a", -1)]
        else:
            tokens.append(words)
    return tokens


_PARSER = markup.parser(allow_html=False)
_PARSER.options.update(breaks=True, xhtmlOut=False)
_PARSER.block.ruler.enableOnly(["table", "paragraph"])
_PARSER.disable(["image", "autolink", "entity", "escape", "emphasis", "strikethrough"])
_PARSER.inline.ruler.before("backticks", "literal", _literal)
_PARSER.inline.ruler.before("backticks", "word_emphasis", _emphasis)
_PARSER.validateLink = lambda url: bool(_WHOLE_ADDRESS.match(url))  # type: ignore[method-assign]
