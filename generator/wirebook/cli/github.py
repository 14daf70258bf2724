"""Changes as the workflow commands that GitHub Actions shows on a pull request's lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from wirebook.cli.console import safe
from wirebook.disk.files import shown
from wirebook.schema.diff import Breaks, Change
from wirebook.schema.diff.changes import kind_of
from wirebook.schema.diff.git import repository_of
from wirebook.schema.diff.pairing import counterparts, scope_of
from wirebook.schema.diff.versions import Version

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def workflow_commands(
    changes: Sequence[Change], failing: Breaks, old: Version, new: Version
) -> Iterator[str]:
    """An error for each change that fails the run, a warning for another break, else a notice."""
    new_names = counterparts(old.schema, new.schema)
    top_of = cache(repository_of)  # GitHub finds a file by its path from the repository's top.
    for change in changes:
        subject = change.subject
        # What has been removed has no line any more, so it is shown on what held it.
        scope = scope_of(subject.full_name)
        shown_on = change.new or new.schema.find(new_names.get(scope, scope))
        name = (shown_on or subject).file
        properties = {"file": name}
        if path := new.paths.get(name) or old.paths.get(name):
            path = path.resolve()
            top = top_of(path.parent)
            properties["file"] = Path(path.relative_to(top) if top else shown(path)).as_posix()
        if shown_on and shown_on.line:
            properties["line"] = str(shown_on.line)
        properties["title"] = f"{change.breaks.heading} change"
        level = "error" if change.breaks & failing else "warning" if change.breaks else "notice"
        message = f"{change.change.capitalize()} {kind_of(subject)} {subject.full_name}"
        if change.detail:
            message += f": {change.detail}"
        spelt = (f"{key}={safe(text).translate(_IN_PROPERTY)}" for key, text in properties.items())
        yield f"::{level} {','.join(spelt)}::{safe(message).translate(_IN_MESSAGE)}"
