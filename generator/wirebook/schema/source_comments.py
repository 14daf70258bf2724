"""Comments as they stand in the text of a `.proto` file, before protoc has read them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import dedent, indent

from google.protobuf.descriptor_pb2 import FileDescriptorProto

# Strings are matched only so that a comment marker inside one is passed over.
_COMMENT_OR_STRING = re.compile(
    r"""(?P<comment>//.*|/\*[\s\S]*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
)
_PROTOC_MARGIN = re.compile(r"\n[ \t\r\v\f]*\*?")
# A star starts the second line, and is not the first half of `*emphasis*`.
_STAR_MARGIN = re.compile(r".*\n\s*\*(?!\*?[^\s*][^*\n]*\*)")


def comments_in(text: str) -> Iterator[re.Match[str]]:
    """Each block comment and each line of `//` comment, markers included."""
    return (match for match in _COMMENT_OR_STRING.finditer(text) if match["comment"])


def restore_block_comments(file: FileDescriptorProto, text: str) -> None:
    """Give back what protoc took from the block comments that have no margin of stars.

    It strips each line's indentation and first star, which flattens an example and turns
    `**Required**` into `*Required**`. `text` is the source of `file`.
    """
    written = {}
    for comment in comments_in(text) if "/*" in text else ():
        body = comment[0][2:-2]
        if comment[0].startswith("/*") and "\n" in body and not _STAR_MARGIN.match(body):
            first, _, rest = body.partition("\n")
            written[_PROTOC_MARGIN.sub("\n", body)] = f"{first}\n{indent(dedent(rest), ' ')}"
    for location in file.source_code_info.location if written else ():
        for side in ("leading_comments", "trailing_comments"):
            if (reported := getattr(location, side)) in written:
                setattr(location, side, written[reported])
        for index, reported in enumerate(location.leading_detached_comments):
            if reported in written:
                location.leading_detached_comments[index] = written[reported]
