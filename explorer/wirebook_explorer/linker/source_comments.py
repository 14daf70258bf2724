"""Putting back, from the text of a `.proto` file, the comments that protoc alters or drops."""

from __future__ import annotations

import re
from itertools import accumulate
from textwrap import dedent, indent

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from wirebook_explorer.linker.lexical import character_at, comments_in

PROTOC_MARGIN = re.compile(r"\n[ \t\r\v\f]*\*?")
# A star starts the second line, and is not the first half of `*emphasis*`.
_STAR_MARGIN = re.compile(r".*\n\s*\*(?!\*?[^\s*][^*\n]*\*)")
_AFTER_BRACE = re.compile(
    r"\}[ \t;]*(?://(?P<line>.*)|/\*(?P<block>[\s\S]*?)\*/[ \t]*$)", re.MULTILINE
)
# `// end of Order` and `// rpc Get` only say which block has ended.
_CLOSING_LABEL = re.compile(r"\W*(?:(?i:end)\b.*|(?:rpc )?[A-Za-z_]\w*\s*)")
_METHOD_PATH_START = FileDescriptorProto.SERVICE_FIELD_NUMBER


def restore_comments(file: FileDescriptorProto, text: str) -> None:
    """Put back what protoc leaves out of the comments in `text`, the source of `file`."""
    _restore_block_comments(file, text)
    _restore_comments_after_braces(file, text)


def _restore_block_comments(file: FileDescriptorProto, text: str) -> None:
    """Give back what protoc took from the block comments that have no margin of stars.

    It strips each line's indentation and first star, which flattens an example and turns
    `**Required**` into `*Required**`.
    """
    written = {}
    for comment in comments_in(text) if "/*" in text else ():
        body = comment[0][2:-2]
        if comment[0].startswith("/*") and "\n" in body and not _STAR_MARGIN.match(body):
            first, _, rest = body.partition("\n")
            written[PROTOC_MARGIN.sub("\n", body)] = f"{first}\n{indent(dedent(rest), ' ')}"
    for location in file.source_code_info.location if written else ():
        for side in ("leading_comments", "trailing_comments"):
            if (reported := getattr(location, side)) in written:
                setattr(location, side, written[reported])
        for index, reported in enumerate(location.leading_detached_comments):
            if reported in written:
                location.leading_detached_comments[index] = written[reported]


def _restore_comments_after_braces(file: FileDescriptorProto, text: str) -> None:
    """Give a definition the comment beside its closing brace, which protoc drops.

    That is for a definition on one line, such as `message Empty {}`, and for any method. Under a
    longer block such a comment marks the end, and is no meaning.
    """
    if not _AFTER_BRACE.search(text):
        return
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for location in file.source_code_info.location:
        path, span = location.path, location.span
        is_one_line = len(span) == 3
        is_method = len(path) == 4 and path[0] == _METHOD_PATH_START
        if not path or len(path) % 2 or not (is_one_line or is_method):
            continue
        line = span[0] if is_one_line else span[2]
        if "}" not in lines[line]:
            continue
        last = starts[line] + character_at(lines[line], span[-1] - 1)
        if found := _AFTER_BRACE.match(text, last):
            comment = found["line"] or found["block"] or ""
            if is_one_line or not _CLOSING_LABEL.fullmatch(comment):
                location.trailing_comments += f"{comment}\n"
