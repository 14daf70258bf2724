"""Sphinx's reStructuredText, in which Envoy writes its comments, as Markdown."""

from __future__ import annotations

import csv
import re
from textwrap import dedent, indent

from wirebook_explorer.linker.markers.markdown import alert, fence, outside_fences

_ROLE = r"(?<![\w`]):(?P<role>[a-z][a-z:-]*):`(?P<content>[^`]+)`"
_WEB_LINK = r"`(?P<words>[^`<]*)<(?P<address>[^`>]+)>`__?"
_INLINE = re.compile(rf"``(?P<code>[^`]+)``|{_ROLE}|{_WEB_LINK}")
_IS_SPHINX = re.compile(rf"(?m){_ROLE}|{_WEB_LINK}|^ *\.\. ?(?:[\w-]+::|_)|\w::\n\n ")
_BODY = r"(?P<body>(?:\n+(?P=margin) +\S.*)*)"
_DIRECTIVE = re.compile(
    rf"(?m)^(?P<margin> *)\.\. ?(?:(?P<name>[\w-]+):: *(?P<argument>.*)|_.*:.*){_BODY}"
)
_LITERAL_BLOCK = re.compile(rf"(?m)^(?P<margin> *)(?P<lead>(?!\.\. ).*?) ?::(?=\n\n){_BODY}")
_SETTING = re.compile(r"\A\s*:([\w-]+):(?!`) *(.*)")
_TITLED = re.compile(r"(.*?)\s*<([^<>]+)>", re.DOTALL)
_ENVOY_LABEL = re.compile(r"envoy_(v3_)?api_(msg|field|enum_value|enum|file)_([\w./]+)")
_ENVOY_AREAS = ("admin.", "config.", "data.", "extensions.", "service.", "type.")
_ITEM = re.compile(r" *(?:[-+*]|\d+[.)]) +")
_LAYOUT = re.compile(r" *(?:[+|>]|[-=~^]{3})|.*\S {3,}\S")

_ALERTS = ("note", "tip", "hint", "important", "attention", "warning", "caution", "danger")
_PROSE_ROLES = ("ref", "doc", "repo", "term", "download", "api", "abbr")
_HEADINGS = {
    "seealso": "See also",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "deprecated": "Deprecated since version",
    "literalinclude": "Example in",
}


def to_markdown(comment: str) -> str:
    """A comment with no role, directive or link of Sphinx's is left as it is."""
    might_be = ":`" in comment or "`_" in comment or "::" in comment or ".. _" in comment
    return _translated(comment) if might_be and _IS_SPHINX.search(comment) else comment


def _translated(text: str) -> str:
    text = outside_fences(text, lambda part: _DIRECTIVE.sub(_directive, part))
    text = outside_fences(text, lambda part: _LITERAL_BLOCK.sub(_literal_block, part))
    return outside_fences(text, lambda part: _INLINE.sub(_inline, _unwrapped(part)))


def _directive(found: re.Match[str]) -> str:
    name, argument, body = found["name"], found["argument"], found["body"]
    if name is None:  # The target of a link, which shows nothing.
        return body
    settings = {}
    while setting := _SETTING.match(body):
        settings[setting[1]], body = setting[2], body[setting.end() :]
    body = dedent(body)
    if name in _ALERTS:
        return f"\n{alert(name, _translated(argument + body))}\n"
    if name.endswith(("code", "code-block")):
        return indent(fence(body, argument.partition(" ")[0]), found["margin"])
    if name == "csv-table":
        return _table([settings.get("header", ""), *body.split("\n")])
    heading = _HEADINGS.get(name, name.replace("-", " ").capitalize())
    return f"**{heading}** {argument}\n\n{_translated(body.strip())}"


def _literal_block(found: re.Match[str]) -> str:
    if not found["body"]:
        return found[0]
    lead = f"{found['margin']}{found['lead']}:\n\n" if found["lead"] else ""
    return lead + indent(fence(dedent(found["body"])), found["margin"])


def _table(lines: list[str]) -> str:
    rows = list(csv.reader(filter(None, map(str.strip, lines)), skipinitialspace=True))
    width = max(map(len, rows), default=0)
    rows.insert(1, ["---"] * width)
    padded = (row + [""] * (width - len(row)) for row in rows)
    cells = ((cell.replace("|", "\\|") for cell in row) for row in padded)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _unwrapped(text: str) -> str:
    """Each paragraph on one line. Lines that lose their labels would seem to end on purpose."""
    lines: list[str] = []
    for line in text.split("\n"):
        last = lines[-1] if lines else ""
        item = _ITEM.match(last)
        margins = (_margin(last), item.end()) if item else (_margin(last),)
        is_layout = _LAYOUT.match(last) or _LAYOUT.match(line) or _ITEM.match(line)
        if last.strip() and line.strip() and _margin(line) in margins and not is_layout:
            lines[-1] += f" {line.lstrip()}"
        else:
            lines.append(line)
    return "\n".join(lines)


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _inline(found: re.Match[str]) -> str:
    if found["code"]:
        return f"`{found['code']}`"
    if found["address"]:
        address = "".join(found["address"].split())
        words = " ".join(found["words"].split())
        if not address.startswith(("http://", "https://")):
            return words or address
        return f"[{words}]({address})" if words else address
    content = " ".join(found["content"].split())
    titled = _TITLED.fullmatch(content)
    words, target = titled.groups() if titled else ("", content)
    if name := _envoy_definition(target):
        short = target.rpartition("/")[2] if "/" in target else name.rpartition(".")[2]
        return f"[{words or f'`{short}`'}][{name}]"
    return words if words and found["role"] in _PROSE_ROLES else f"`{words or target}`"


def _envoy_definition(label: str) -> str | None:
    """The full name or import path behind a label of Envoy's, which leaves out how it starts."""
    if not (found := _ENVOY_LABEL.fullmatch(label)):
        return None
    is_v3, kind, name = found.groups()
    if kind == "file" or name.startswith("."):
        return name.lstrip(".")
    return f"envoy.{name}" if is_v3 or name.startswith(_ENVOY_AREAS) else f"envoy.api.v2.{name}"
