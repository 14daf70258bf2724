"""Bringing an output folder up to date, without losing anything that the user put there.

The folder itself is never replaced, so it keeps its mode and may be a mount point. Its marker says
which files are Wirebook's, and only those are replaced or deleted.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock

from wirebook.disk.files import shown
from wirebook.disk.transaction import transaction
from wirebook.errors import BuildError, Diagnostic
from wirebook.site.output.first_marker import FIRST_HEADING, recognise_files
from wirebook.site.output.marker import (
    MARKER,
    Entry,
    checksum,
    format_marker,
    parse_marker,
    read_plain_file,
)

_LOCK = f"{MARKER}.lock"
_SCRATCH = f"{MARKER}.tmp"
_MOST_COLLISIONS_SHOWN = 20


def refuse_foreign(output: Path) -> None:
    """Raise BuildError unless `output` is new, empty or a folder that Wirebook has built into."""
    if output.is_file():
        raise BuildError(f"{output} is a file, not a folder: choose another place with -o")
    names = {path.name for path in output.iterdir()} if output.exists() else set()
    # A newly formatted disk has a `lost+found`.
    if MARKER not in names and names - {_LOCK, _SCRATCH, "lost+found"}:
        raise BuildError(
            f"{output} holds files that Wirebook did not make, so it was left alone: "
            "choose an empty or new folder with -o"
        )


def publish(output: Path, files: Mapping[str, bytes], inputs: Iterable[Path] = ()) -> None:
    """Put `files` in place of the site in `output`, or raise BuildError and change nothing.

    `inputs` are the files that the site was built from. Builds into one folder take turns.
    """
    output = Path(os.path.realpath(output))
    try:
        refuse_foreign(output)
        output.mkdir(parents=True, exist_ok=True)
        with _locked(output):
            earlier = _earlier_site(output, files)
            _refuse_inputs(output, {*files, *earlier.intact}, inputs)
            _refuse_collisions(output, files, earlier)
            _exchange(output, files, earlier)
    except OSError as error:
        reason = f"{error.strerror} ({error.filename})" if error.filename else error
        raise BuildError(f"could not write {output}: {reason}") from None


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    with FileLock(output / _LOCK):
        try:
            yield
        finally:
            # Windows cannot delete an open file, and there FileLock deletes it on release.
            with suppress(OSError):
                (output / _LOCK).unlink()


@dataclass(frozen=True, slots=True)
class _EarlierSite:
    """The files that the marker lists, and that are still in the folder."""

    intact: dict[str, str]
    """The checksums of those that are as Wirebook wrote them, by path."""
    edited: set[str]


def _earlier_site(output: Path, files: Collection[str]) -> _EarlierSite:
    marker = (read_plain_file(output, MARKER) or b"").decode(errors="replace")
    is_first = marker.startswith(FIRST_HEADING)
    listed = recognise_files(output, marker, files) if is_first else parse_marker(marker)
    earlier = _EarlierSite({}, set())
    for name in {entry.name for entry in listed}:
        if (data := read_plain_file(output, name)) is None:
            continue
        if (entry := Entry(name, checksum(data))) in listed:
            earlier.intact[name] = entry.checksum
        else:
            earlier.edited.add(name)
    return earlier


def _refuse_inputs(output: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Sources may be kept beside the site's files and folders, but not among them."""
    ours = {name.partition("/")[0] for name in names}
    for path in inputs:
        real = Path(os.path.realpath(path))
        if real.is_relative_to(output) and (top := real.relative_to(output).parts[0]) in ours:
            reason = (
                f"the site is built from this file, but {shown(output / top)} is part of the "
                "built site: move the file, or choose another folder with -o"
            )
            raise BuildError([Diagnostic(reason, shown(path))])


def _refuse_collisions(output: Path, files: Mapping[str, bytes], earlier: _EarlierSite) -> None:
    in_the_way = _in_the_way(output, files, earlier.intact)
    reasons = dict.fromkeys(in_the_way, "Wirebook did not make this")
    reasons |= dict.fromkeys(earlier.edited, "this was edited after Wirebook wrote it")
    # Nothing is lost where a file already holds what the new site would put there.
    collisions = [
        Diagnostic(f"{reason}, and the build would remove it", shown(output / name))
        for name, reason in sorted(reasons.items())
        if name not in files or read_plain_file(output, name) != files[name]
    ]
    if collisions:
        advice = "nothing was changed: move or delete those files, or choose another folder with -o"
        if unshown := collisions[_MOST_COLLISIONS_SHOWN:]:
            advice = f"and {len(unshown):,} more; {advice}"
        raise BuildError([*collisions[:_MOST_COLLISIONS_SHOWN], Diagnostic(advice)])


def _in_the_way(output: Path, files: Collection[str], ours: Collection[str]) -> Iterator[str]:
    """The user's files and links that are where the new site needs a file or a folder."""
    new = [name for name in files if name not in ours]
    needed = [output / name for name in (*_folders_of(new), *new)]
    for name in new:
        if _is_real_folder(output / name):
            needed += (output / name).rglob("*")
    # On a disk that ignores letter case, `Blog.png` may be the `blog.png` that Wirebook wrote.
    ours_by_case = {name.casefold(): output / name for name in ours}
    for path in needed:
        if os.path.lexists(path) and _is_real_folder(path.parent) and not _is_real_folder(path):
            name = path.relative_to(output).as_posix()
            namesake = path if name in ours else ours_by_case.get(name.casefold())
            if not (namesake and os.path.samestat(path.lstat(), namesake.lstat())):
                yield name


def _is_real_folder(path: Path) -> bool:
    """False for a link to a folder, and for a folder that is reached through one."""
    return path.is_dir() and Path(os.path.realpath(path)) == path


def _folders_of(names: Iterable[str]) -> list[str]:
    """The folders that hold these files, each before those inside it."""
    return sorted({str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]})


def _exchange(output: Path, files: Mapping[str, bytes], earlier: _EarlierSite) -> None:
    """Replace the earlier site's files, all or none.

    While they move, the marker lists both sites, so that after a kill the next build knows them.
    """
    stale = earlier.intact.keys() - files.keys()
    same = {name for name in earlier.intact if read_plain_file(output, name) == files.get(name)}
    entries = {Entry(name, checksum(data)) for name, data in files.items()}
    both = entries | {Entry(*pair) for pair in earlier.intact.items()}
    with transaction(output / _SCRATCH) as changes:
        staged = {name: changes.stage(files[name]) for name in sorted(files.keys() - same)}
        changes.put(changes.stage(format_marker(both)), output / MARKER)
        for name in stale:
            changes.remove(output / name)
        for name, file in staged.items():
            changes.put(file, output / name)
        changes.put(changes.stage(format_marker(entries)), output / MARKER)
    for folder in reversed(_folders_of(stale)):
        with suppress(OSError):  # It still holds something.
            (output / folder).rmdir()
