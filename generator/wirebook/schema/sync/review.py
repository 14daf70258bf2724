"""Finding our meanings that may be out of date, because upstream's comment has changed.

Such a meaning is reported by every sync until someone edits it or says that it is still right.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from wirebook.schema.diff.changes import is_matched
from wirebook.schema.sync.lock import Lock
from wirebook_explorer.schema.model import Definition

_DIGEST_LENGTH = 12
_IN_BRACKETS = re.compile(r"\[[^\]]*\]")


@dataclass(frozen=True, slots=True)
class Stale:
    definition: Definition
    """Ours, with our meaning."""
    comment: str
    """What upstream says now."""


def outdated_copies(
    ours: Iterable[Definition], comments: Mapping[str, str], lock: Lock
) -> set[str]:
    """The definitions whose meaning is a copy of a comment that upstream has since changed."""
    return {
        name
        for one in ours
        if one.doc and comments.get(name := one.full_name)
        if _digest(one.doc) == lock.comments.get(name) != _digest(comments[name])
    }


def review(
    ours: Iterable[Definition], comments: Mapping[str, str], lock: Lock, reviewed: Sequence[str]
) -> tuple[list[Stale], Lock]:
    """The stale meanings, and the lock to keep for the next sync.

    `comments` holds upstream's by full name, and leaves out those that cannot be known, as in a
    descriptor set without source information. `reviewed` holds patterns for meanings that are
    right as they stand.
    """
    found, agreed, stale = [], dict(lock.comments), dict(lock.stale)
    for one in ours:
        if (comment := comments.get(name := one.full_name)) is None:
            continue
        theirs = _digest(comment)
        # Links are left out, since sync itself rewrites them after a rename.
        now = f"{theirs} {_digest(_IN_BRACKETS.sub('', one.doc))}"
        reported = stale.pop(name, now)
        is_edited = reported != now and reported.startswith(f"{theirs} ")
        has_changed = theirs not in (agreed.get(name, theirs), _digest(one.doc))
        if one.doc and has_changed and not is_edited and not is_matched(one, reviewed):
            found.append(Stale(one, comment))
            stale[name] = now
        else:
            agreed[name] = theirs
    has_news = stale or any(agreed.values())
    return found, replace(lock, comments=agreed if has_news else {}, stale=stale)


def _digest(comment: str) -> str:
    """The same however the comment is wrapped, and empty for no comment."""
    words = " ".join(comment.split())
    return sha256(words.encode()).hexdigest()[:_DIGEST_LENGTH] if words else ""
