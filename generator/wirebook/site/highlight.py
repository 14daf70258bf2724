"""Syntax colouring, with Pygments' short class names."""

from __future__ import annotations

import html
import re
from functools import cache

from markupsafe import Markup
from pygments import highlight as pygments_highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_STRING = r"""(?P<s>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_NUMBER = r"(?P<m>\b\d[\w.]*)"

# Every .proto file of a tree gets a source page. One expression colours them many times faster
# than Pygments' lexer, which would otherwise take most of a large build.
_PROTO = re.compile(
    rf"(?P<c>//[^\n]*|/\*[\s\S]*?\*/)|{_STRING}|{_NUMBER}"
    r"|\b(?:(?P<k>syntax|edition|package|import|public|option|message|enum|service|rpc|returns"
    r"|stream|oneof|map|extend|extensions|reserved|to|max|repeated|optional|required|group)"
    r"|(?P<kt>double|float|[us]?int(?:32|64)|s?fixed(?:32|64)|bool|string|bytes))\b(?!\.| *=\s*\d)"
)
# Pygments has no lexer for text format.
_TEXT_FORMAT = re.compile(rf"(?P<c>#[^\n]*)|{_STRING}|{_NUMBER}|(?P<na>\b\w+(?=:| *\{{))")
# Generated examples and commands are as many as the definitions, so these two are quick as well.
_JSON = re.compile(r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"(?:(?P<na>(?=:))|(?P<s>))')
_COMMAND = re.compile(r"(?P<k>\A\w+)|(?P<s>'[^']*')")
_EXPRESSIONS = {
    "json": _JSON,
    "command": _COMMAND,
    "console": re.compile(r"(?m)(?P<gp>^\$ )"),
    **dict.fromkeys(("proto", "protobuf"), _PROTO),
    **dict.fromkeys(("textproto", "txtpb", "pbtxt"), _TEXT_FORMAT),
}


def highlight(code: str, language: str) -> Markup:
    """`code` as HTML in which no element spans two lines. An unknown language stays plain."""
    if expression := _EXPRESSIONS.get(language):
        return Markup(expression.sub(_coloured, html.escape(code, quote=False)))
    if lexer := _lexer(language):
        return Markup(pygments_highlight(code, lexer, HtmlFormatter(nowrap=True)).rstrip("\n"))
    return Markup(html.escape(code, quote=False))


def code_block(code: str, language: str = "") -> Markup:
    coloured = highlight(code.rstrip("\n"), language)
    named = f' data-language="{language}"' if language.isalnum() else ""
    return Markup(f'<pre class="code" tabindex="0"{named}><code>{coloured}</code></pre>\n')


def numbered_lines(code: str, language: str) -> Markup:
    """`code` with an anchor, `L1` onwards, on each line."""
    lines = str(highlight(code.rstrip("\n"), language)).split("\n")
    return Markup("".join(f'<span id="L{n}">{line}\n</span>' for n, line in enumerate(lines, 1)))


def _coloured(token: re.Match[str]) -> str:
    start, text = f'<span class="{token.lastgroup}">', token[0]
    if "\n" in text:
        text = text.replace("\n", f"</span>\n{start}")
    return f"{start}{text}</span>"


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language) if language else None
    except ClassNotFound:
        return None
