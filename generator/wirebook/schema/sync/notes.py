"""Comments, lifted off the files that they are in to be printed onto upstream's definitions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from wirebook_explorer.linker.comments import LICENCE
from wirebook_explorer.linker.lexical import comments_in
from wirebook_explorer.linker.nodes import Node, outwards
from wirebook_explorer.linker.privacy import public_comment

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

    @property
    def comments(self) -> list[str]:
        return [*self.detached, self.leading, self.trailing]

    def in_one_line(self) -> str:
        return " ".join(" ".join(self.comments).split())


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
            *detached, leading, trailing = comments = [
                # The library gives bytes for a comment that is not UTF-8.
                one if isinstance(one, str) else one.decode(errors="replace")
                for one in (
                    *location.leading_detached_comments,
                    *(location.leading_comments, location.trailing_comments),
                )
            ]
            if not any(map(str.strip, comments)):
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
            note.detached += filter(str.strip, detached)
            note.leading += leading
            note.trailing += trailing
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

    def drop_private_parts(self) -> None:
        for note in self._notes.values():
            *detached, note.leading, note.trailing = map(public_comment, note.comments)
            note.detached = [comment for comment in detached if comment.strip()]

    def adopt(self, theirs: Notes, unexplained: Collection[str], outdated: Collection[str]) -> None:
        """Take upstream's comments wherever we have none, and each file's licence.

        The `unexplained` definitions have no meaning, though they may have a heading or a private
        note, which stays. Those that are `outdated` have an earlier comment of upstream's.
        """
        for anchor, note in theirs._notes.items():
            ours = self._notes.setdefault(anchor, note)
            name, part = anchor
            if ours is note or part:
                continue
            written = ours.leading + ours.trailing
            if name in outdated and public_comment(written) == written:
                ours.leading, ours.trailing = note.leading, note.trailing
            elif name in unexplained:
                ours.leading = note.leading + ours.leading
                ours.trailing = note.trailing + ours.trailing
        held = {(file, _letters(comment)) for file, comment in self._licences()}
        for file, comment in theirs._licences():
            if (file, _letters(comment)) not in held:
                self._notes.setdefault((file, "syntax"), Note()).detached.insert(0, comment)

    def _licences(self) -> list[tuple[str, str]]:
        """Each licence notice in a comment about a whole file, with that file's `/name`."""
        return [
            (owner, comment)
            for (owner, _), note in self._notes.items()
            if owner.startswith("/")
            for comment in note.comments
            if LICENCE.search(comment)
        ]

    def unplaced(self) -> list[Note]:
        """The notes that `at` has not been asked for."""
        return [note for anchor, note in self._notes.items() if anchor not in self._placed]


def _letters(notice: str) -> str:
    """What stays the same when a notice is laid out afresh, or gets a new year."""
    return re.sub(r"[\W\d]", "", notice)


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
