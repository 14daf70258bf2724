"""Our own comments, lifted off our files to be printed onto upstream's definitions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from wirebook.schema.nodes import Node, outwards
from wirebook.schema.source_comments import comments_in

Anchor = tuple[str, str]
"""A definition's full name or a file's `/name`, then which of its parts: empty for itself."""

STRAYS = "strays"
"""The part of a file whose note holds, as written, the comments that protoc attaches to nothing."""

_SAME_PART = {
    "edition": "syntax",
    "reserved_name": "reserved_range",
    "option_dependency": "dependency",
}


@dataclass(slots=True)
class Note:
    file: str = ""
    """The file of ours that it came from."""
    subject: str = ""
    """The definition or file that it was written about, by the name that it had then."""
    detached: list[str] = field(default_factory=list)
    leading: str = ""
    trailing: str = ""

    def in_one_line(self) -> str:
        return " ".join(" ".join((*self.detached, self.leading, self.trailing)).split())


class Notes:
    def __init__(self) -> None:
        self._notes: dict[Anchor, Note] = {}
        self._placed: set[Anchor] = set()

    def collect(self, file: FileDescriptorProto, text: str, name: str) -> None:
        """Take the comments of one of our files, whose upstream counterpart is called `name`."""
        top = Node.of_file(file)
        nodes = {node.path: node for node in (top, *top.descendants())}
        attached = []
        for location in file.source_code_info.location:
            comments = [
                *location.leading_detached_comments,
                *(location.leading_comments, location.trailing_comments),
            ]
            if not any(comments):
                continue
            attached += comments
            path = tuple(location.path)
            node = next(nodes[path[:n]] for n in range(len(path), -1, -1) if path[:n] in nodes)
            part = ""
            if path != node.path:
                part = node.descriptor.DESCRIPTOR.fields_by_number[path[len(node.path)]].name
            owner = node.full_name if node.path else f"/{name}"
            empty = Note(file.name, node.full_name if node.path else file.name)
            note = self._notes.setdefault((owner, _SAME_PART.get(part, part)), empty)
            note.detached += location.leading_detached_comments
            note.leading += location.leading_comments
            note.trailing += location.trailing_comments
        if strays := _strays(text, attached):
            self._notes.setdefault(
                (f"/{name}", STRAYS), Note(file.name, file.name)
            ).detached += strays

    def at(self, owner: str, part: str = "") -> Note:
        """The note to print at a place. Asking for it counts as printing it."""
        self._placed.add((owner, part))
        return self._notes.get((owner, part)) or Note()

    def rename(self, new_names: Mapping[str, str]) -> None:
        """Let each definition's comments, and those of its members, follow it to its new name."""
        for owner, part in list(self._notes):
            if renamed := next((scope for scope in outwards(owner) if scope in new_names), None):
                anchor = new_names[renamed] + owner.removeprefix(renamed), part
                if anchor not in self._notes:
                    self._notes[anchor] = self._notes.pop((owner, part))

    def unplaced(self) -> list[Note]:
        """The notes that `at` has not been asked for."""
        return [note for anchor, note in self._notes.items() if anchor not in self._placed]


def _strays(text: str, attached: list[str]) -> list[str]:
    unmatched = Counter(line for comment in attached for line in _wordy_lines(comment))
    strays = []
    for comment in comments_in(text):
        lines = Counter(_wordy_lines(comment[0]))
        if all(unmatched[line] >= count for line, count in lines.items()):
            unmatched.subtract(lines)
        else:
            strays.append(comment[0])
    return strays


def _wordy_lines(comment: str) -> Iterator[str]:
    """The letters and digits of each line that has any, which protoc leaves as they are."""
    return filter(None, (re.sub(r"\W", "", line) for line in comment.split("\n")))
