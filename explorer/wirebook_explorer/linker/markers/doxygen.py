"""Doxygen's commands, and the like ones of Javadoc, as Markdown."""

from __future__ import annotations

import re
from textwrap import dedent

from wirebook_explorer.linker.markers.markdown import alert, fence, outside_fences

_ALERTS = ("note", "warning", "attention", "important")
_LABELS = {
    **dict.fromkeys(("return", "returns", "result", "retval"), "Returns"),
    **dict.fromkeys(("throw", "throws", "exception"), "Fails with"),
    **dict.fromkeys(("see", "sa"), "See also"),
    **dict.fromkeys(("remark", "remarks"), "Remark"),
    "pre": "Precondition",
    "post": "Postcondition",
    "todo": "To do",
    **{
        word: word.capitalize()
        for word in ("deprecated", "since", "author", "version", "date", "bug", "example")
    },
}
_PLAIN = ("brief", "short", "details", "par")
_ITEMS = ("param", "tparam", "li", "arg")
# These say where a comment belongs in Doxygen's own pages, and take the rest of their line.
_STRUCTURE = re.compile(
    r"(?m)^ *[@\\](?:(?:file|class|struct|enum|ingroup|addtogroup|defgroup)(?: .*)?|[{}])$\n?"
)
_COMMAND = rf"^ *[@\\]({'|'.join([*_ALERTS, *_LABELS, *_PLAIN, *_ITEMS])})(?:\[[a-z, ]+\])?:?(?!\S)"
_PARAGRAPH = re.compile(rf"(?m){_COMMAND}(.*(?:\n(?! *[@\\][a-z]{{2}}).+)*)")
_CODE = re.compile(
    r"(?ms)^ *[@\\](code|verbatim)(?:\{\.?(\w+)\})? *$(.*?)^ *[@\\]end\1 *$",
)
# A code span is matched only so that what is inside it is passed over.
_INLINE = re.compile(
    r"`[^`]*`|\{@(?P<tag>code|literal|link|linkplain) +(?P<text>[^{}]+)\}"
    r"|(?<![^\s(])[@\\](?P<style>[cpaeb]|em|ref) +(?P<word>[\w-]+(?:(?:\.|::)\w+)*(?:\(\))?)"
)
_STYLES = {"a": "*", "e": "*", "em": "*", "b": "**"}
# protoc leaves all but the first two characters of `/**<`, `/*!<` and `/*!`.
_OPENING = re.compile(r"(?:\A|(?<=\n\n))(?:[*!/]<\s*|!\n\s*|! +(?=[A-Z@\\]))")


def to_markdown(comment: str) -> str:
    if "<" in comment or comment.startswith("!"):
        comment = _OPENING.sub("", comment)
    if "@" not in comment and "\\" not in comment:
        return comment
    comment = _CODE.sub(lambda found: fence(dedent(found[3]), found[2] or ""), comment)
    return outside_fences(comment, _translated)


def _translated(text: str) -> str:
    text = _INLINE.sub(_inline, _STRUCTURE.sub("", text))
    text, count = _PARAGRAPH.subn(_paragraph, text)
    return re.sub(r"\n{3,}", "\n\n", text) if count else text


def _paragraph(found: re.Match[str]) -> str:
    command, text = found[1], " ".join(found[2].split())
    if command in _PLAIN:
        first, _, rest = found[2].partition("\n")
        return f"\n{first.strip()}\n{dedent(rest)}".rstrip()
    if command in _ALERTS:
        return f"\n{alert(command, text)}\n"
    if command in _LABELS:
        return f"\n**{_LABELS[command]}:** {text}" if text else f"\n**{_LABELS[command]}**"
    if command in ("li", "arg"):
        return f"- {text}"
    name, _, meaning = text.partition(" ")
    return f"\n`{name}`: {meaning}"


def _inline(found: re.Match[str]) -> str:
    if found["tag"]:
        title = found["text"].partition(" ")[2] if found["tag"].startswith("link") else ""
        return title or f"`{found['text']}`"
    if found["style"]:
        mark = _STYLES.get(found["style"], "`")
        return f"{mark}{found['word']}{mark}"
    return found[0]
