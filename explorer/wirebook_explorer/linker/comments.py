"""A definition's comments, without their markers and without what is not for readers."""

from __future__ import annotations

import re
from textwrap import dedent

from google.protobuf.descriptor_pb2 import FileDescriptorProto, SourceCodeInfo

from wirebook_explorer.linker.privacy import public_comment

SourcePath = tuple[int, ...]
"""Where a definition sits in its file's descriptor: field numbers and indexes in turn."""

HEADER_PATHS = (
    (FileDescriptorProto.SYNTAX_FIELD_NUMBER,),
    (FileDescriptorProto.EDITION_FIELD_NUMBER,),
    (FileDescriptorProto.PACKAGE_FIELD_NUMBER,),
)

_FOR_TOOLS = re.compile(
    r"^[ \t]*(?:buf:lint:|protolint:|LINT\.(?:IfChange|ThenChange)|NOLINT|clang-format o).*\n?",
    re.MULTILINE,
)
_TOOL_MARKS = ("lint:", "LINT", "clang-format")
# Nearly every comment is lines of prose with one space in front, and needs no more than this.
_PLAIN = re.compile(r"(?: [\w`\[].*(?<!\s)\n)+")
LICENCE = re.compile(r"copyright|SPDX-License|licensed under|all rights reserved", re.IGNORECASE)
_NOWHERE = SourceCodeInfo.Location()


class Comments:
    """The comments and lines of one file. A descriptor set may have neither."""

    def __init__(self, file: FileDescriptorProto) -> None:
        # Definitions have paths of even length; the rest, but for the header, are their parts.
        self._locations = {
            tuple(path): location
            for location in file.source_code_info.location
            if (length := len(path := location.path)) == 1 or length % 2 == 0
        }

    def at(self, path: SourcePath) -> SourceCodeInfo.Location:
        return self._locations.get(path, _NOWHERE)

    def line(self, path: SourcePath) -> int:
        span = self.at(path).span
        return span[0] + 1 if span else 0

    def doc(self, path: SourcePath) -> str:
        location = self.at(path)
        if not location.trailing_comments:
            return _markdown(_text(location.leading_comments))
        return _joined([location.leading_comments, location.trailing_comments])

    def file_doc(self) -> str:
        """What is written around the `syntax` and `package` lines, but for the licence."""
        comments = [
            comment
            for location in map(self.at, HEADER_PATHS)
            for comment in (*location.leading_detached_comments, location.leading_comments)
        ]
        return _joined([one for one in comments if not LICENCE.search(_text(one))])


def _text(comment: str | bytes) -> str:
    """A comment's public text. The library gives bytes for one that is not UTF-8."""
    return public_comment(comment if isinstance(comment, str) else comment.decode(errors="replace"))


def _joined(comments: list[str]) -> str:
    return "\n\n".join(filter(None, (_markdown(_text(text)) for text in comments if text)))


def _markdown(comment: str) -> str:
    if _PLAIN.fullmatch(comment) and not any(mark in comment for mark in _TOOL_MARKS):
        return comment[1:-1].replace("\n ", "\n")
    lines = [line.rstrip() for line in _FOR_TOOLS.sub("", comment).splitlines()]
    if not any(lines):
        return ""
    # protoc leaves the third character of `///`, `//!`, `/**` and `/*!`, and any `<` after it.
    if all(line.startswith(("/", "!")) for line in lines if line):
        lines = [line.lstrip("/").removeprefix("!").removeprefix("<") for line in lines]
    elif opening := re.match(r"(\*+<?|!<?)(?=\s|$)|[*!]<", lines[0]):
        lines[0] = lines[0][opening.end() :]
    lines = [line for line in lines if not re.fullmatch(r"\s*([/*])\1{3,}", line)]
    return dedent("\n".join(lines)).strip()
