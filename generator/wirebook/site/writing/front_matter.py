"""The YAML between two `---` lines that other site generators keep at the top of a page."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from wirebook.disk.yaml_text import parse_yaml

# It is empty or starts with a key, after any comments. Other text there lies between two rules.
_BLOCK = re.compile(
    r"""(?P<yaml> ---[ \t]*\n
        (?: (?:[ \t]*\n|\#.*\n)* ["']?[\w.-]+["']?:(?=\s) (?:.*\n)+? )?? )
        (?:---|\.\.\.)[ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class FrontMatter:
    """Its other keys are for other tools."""

    title: str = ""
    description: str = ""


def split_front_matter(text: str, file: Path) -> tuple[FrontMatter, str]:
    """The front matter, and the page with blank lines in its place, so that no line moves."""
    if not (block := _BLOCK.match(text)):
        return FrontMatter(), text
    values = parse_yaml(block["yaml"], file) or {}
    texts = {key: " ".join(value.split()) for key, value in values.items() if type(value) is str}
    front_matter = FrontMatter(texts.get("title", ""), texts.get("description", ""))
    return front_matter, "\n" * block[0].count("\n") + text[block.end() :]
