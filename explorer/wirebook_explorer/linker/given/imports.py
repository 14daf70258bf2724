"""Which of the given files each import means, whatever folders they were given in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from posixpath import basename

from wirebook_explorer.linker.given.drafts import WELL_KNOWN_PATH, Draft, well_known_draft


class Imports:
    """Constructing it gives each draft's descriptor its final name, and its imports theirs."""

    def __init__(self, given: list[Draft]) -> None:
        self._namesakes: dict[str, list[Draft]] = defaultdict(list)
        for draft in given:
            self._namesakes[basename(draft.path)].append(draft)
        self._targets = {draft: self._matched(draft) for draft in given}
        self.drafts = list(given)
        """With the well-known files that they import."""
        self.missing: set[str] = set()
        self._by_path = {path: one for each in self._targets.values() for path, one in each.items()}
        for draft in self.drafts:  # Grows as well-known files are found.
            self._complete(draft)
        self._rename()

    def missing_for(self, draft: Draft) -> list[str]:
        """The missing files whose types it sees, through its imports and their public ones."""
        return [one for one in self._seen_from(draft) if isinstance(one, str)]

    def visible_to(self, draft: Draft) -> list[Draft]:
        """The drafts whose types it may use, itself included."""
        return [draft, *(one for one in self._seen_from(draft) if isinstance(one, Draft))]

    def _seen_from(self, draft: Draft) -> list[Draft | str]:
        seen = [self._targets[draft].get(one.path, one.path) for one in draft.imports]
        for file in seen:  # Grows as public imports are found.
            if isinstance(file, Draft):
                public = (one.path for one in file.imports if one.is_public)
                targets = (self._targets[file].get(path, path) for path in public)
                seen += (target for target in targets if target not in seen)
        return seen

    def _matched(self, importer: Draft) -> dict[str, Draft]:
        """The given file for each import that has one. No file serves for two of them."""
        targets: dict[str, Draft] = {}
        for _, path, draft in sorted(self._matches(importer), key=lambda m: m[0], reverse=True):
            if path not in targets and draft not in targets.values():
                targets[path] = draft
        return targets

    def _matches(self, importer: Draft) -> Iterator[tuple[tuple[int, ...], str, Draft]]:
        """Each pair of an import and a file that it may mean, after a rank for the pair.

        A file's path should end with the import. If only its name does, because it was moved out
        of its folders, then its package must match those or the importer must use it.
        """
        for path in (one.path for one in importer.imports):
            for draft in self._namesakes[basename(path)]:
                is_whole = f"/{draft.path}".endswith(f"/{path}")
                folders = draft.file.package.replace(".", "/")
                fits = f"/{path}".endswith(f"/{folders}/{basename(path)}")
                is_used = not WELL_KNOWN_PATH.fullmatch(path) and importer.refers_to(draft)
                if draft is not importer and (is_whole or fits or is_used):
                    shared_end = _shared(path.split("/")[::-1], draft.path.split("/")[::-1])
                    nearness = _shared(importer.path.split("/"), draft.path.split("/"))
                    yield (is_whole, fits, is_used, shared_end, nearness), path, draft

    def _complete(self, draft: Draft) -> None:
        """Look for its other imports among those of other files, and the well-known files."""
        targets = self._targets.setdefault(draft, {})
        for path in (one.path for one in draft.imports if one.path not in targets):
            if path not in self._by_path and (well_known := well_known_draft(path)):
                self._by_path[path] = well_known
                self.drafts.append(well_known)
            if path in self._by_path:
                targets[path] = self._by_path[path]
            else:
                self.missing.add(path)

    def _rename(self) -> None:
        """A file is named as it is imported. Any other keeps its path, made unique if need be."""
        names = {draft: path for path, draft in reversed(self._by_path.items())}
        taken = {*names.values(), *self.missing}
        for draft in self.drafts:
            if draft not in names:
                names[draft] = draft.path
                while names[draft] in taken:
                    names[draft] = f"other/{names[draft]}"
                taken.add(names[draft])
        for draft in self.drafts:
            targets, file = self._targets[draft], draft.file
            file.name = names[draft]
            paths = (one.path for one in draft.imports)
            file.dependency[:] = [names[targets[one]] if one in targets else one for one in paths]


def _shared(first: list[str], second: list[str]) -> int:
    """How many names the two lists start with in common."""
    return sum(takewhile(bool, map(eq, first, second)))
