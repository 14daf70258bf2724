"""What `build`, `check` and `serve` share: their arguments, progress and closing line."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from rich.markup import escape

from wirebook.cli.console import complain, err, safe
from wirebook.disk.files import up_to_repository
from wirebook.disk.locations import builtin_site
from wirebook.schema.diff.versions import Loader, Version
from wirebook.schema.sources import SITE_SETTINGS, locate
from wirebook.site import Outcome
from wirebook_explorer.core.wording import counted, listed


def enclosing_site() -> Path | None:
    """The site folder that the current folder is or lies in, looking no higher than a Git root."""
    for folder in up_to_repository(Path.cwd()):
        if os.path.lexists(folder / SITE_SETTINGS):
            return Path(os.path.relpath(folder))
    return None


source_argument = click.argument(
    "source", required=False, default=enclosing_site, type=click.Path(exists=True, path_type=Path)
)


since_option = click.option(
    "--since",
    metavar="OLD",
    help="Add a page of the changes since OLD, mark them where they stand, and forward old names. "
    "OLD is as for diff.",
)


def earlier_version(
    since: str | None, source: Path | None, includes: Sequence[Path], allow_missing: bool
) -> Version | None:
    """What `--since` names. It finds its imports as the site does."""
    if since is None:
        return None
    location = locate(source, includes)
    loader = Loader(location.includes, allow_missing or location.allows_missing)
    return loader.load(since, str(source or builtin_site()))


def plain(text: object) -> str:
    """A path or a message, escaped so that rich prints it as it is and not as markup."""
    return escape(safe(str(text)))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Reports a build's steps: on a spinner in a terminal, and as lines in a log."""
    if err.is_terminal:
        with err.status("") as status:
            yield lambda step: status.update(plain(step))
    else:
        yield lambda step: err.print(plain(step))


def contents(outcome: Outcome) -> str:
    """Such as `12 pages for 30 messages and 2 enums`."""
    kinds = {"message": outcome.messages, "enum": outcome.enums, "service": outcome.services}
    defined = listed(counted(count, kind) for kind, count in kinds.items() if count)
    return counted(outcome.pages, "page") + (f" for {defined}" if defined else "")


def print_warnings(outcome: Outcome) -> None:
    for warning in outcome.warnings:
        complain("warning", str(warning))
    if count := outcome.missing_meanings:
        err.print(
            f"[yellow]{counted(count, 'definition has', 'definitions have')} no meaning.[/] "
            "To list them as errors, set require_meanings = true in wirebook.toml."
        )
