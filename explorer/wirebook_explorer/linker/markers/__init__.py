"""What comments hold for other tools: Kubernetes' marker lines, and Sphinx and Doxygen markup."""

from __future__ import annotations

import re

from wirebook_explorer.linker.markers import doxygen, sphinx
from wirebook_explorer.linker.markers.markdown import outside_fences
from wirebook_explorer.linker.privacy import NOT_IMPLEMENTED

# `+optional`, `+listType=map` or `+k8s:minimum=0`, but not `+1`, `+inf` or `+x is east`.
_MARKER_LINE = re.compile(
    r"(?m)^ *(\+(?!inf(?:inity)?$)[a-z][\w./-]{2,}(?:[:=(].*| +(?:#|//).*)?)$\n?"
)


def read_markers(comment: str) -> tuple[str, list[str]]:
    """The comment as Markdown for people, and the markers that were taken out of it."""
    markers: list[str] = []

    def without_markers(text: str) -> str:
        markers.extend(_MARKER_LINE.findall(text))
        return _MARKER_LINE.sub("", text)

    if "+" in comment:
        comment = outside_fences(comment, without_markers)
    if NOT_IMPLEMENTED in comment:
        markers.append(NOT_IMPLEMENTED)
        comment = re.sub(rf"{re.escape(NOT_IMPLEMENTED)}\s?", "", comment)
    return doxygen.to_markdown(sphinx.to_markdown(comment)).strip(), markers
