"""`wirebook sync`: follow upstream's definitions and keep our own comments."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
from rich.text import Text

from wirebook.cli.commands.diff import print_changes
from wirebook.cli.console import err, out, safe
from wirebook.cli.endings import is_output_read
from wirebook.cli.import_options import include_option
from wirebook.disk.files import shown
from wirebook.disk.inputs import recording
from wirebook.errors import BuildError
from wirebook.schema.sync.plan import Plan, plan_sync
from wirebook.site.renaming import Renames, Rewrite, plan_rewrites
from wirebook_explorer.core.wording import counted
from wirebook_explorer.schema.model import Definition


@click.command(
    "sync",
    epilog="""\b
Examples:
  wirebook sync schemas/ --from ../service/protos --comments
  wirebook sync my-site/ --from api.binpb --root shop.Order --rewrite
  wirebook sync my-site/ --from api.binpb --root shop.Order --check""",
)
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--from",
    "upstream",
    required=True,
    type=click.Path(path_type=Path),
    metavar="UPSTREAM",
    help="A folder of .proto files, one such file, or a descriptor set.",
)
@click.option(
    "--root",
    "roots",
    multiple=True,
    metavar="NAME",
    help="Keep only what this message, enum or service reaches. May be repeated.",
)
@include_option
@click.option(
    "--comments",
    "adopt_comments",
    is_flag=True,
    help="Adopt upstream's licence header, and its comments wherever you have none.",
)
@click.option(
    "--reviewed",
    multiple=True,
    metavar="PATTERN",
    help="Stop reporting your comments on these names, although upstream's have changed. "
    "May be repeated.",
)
@click.option(
    "--rewrite",
    is_flag=True,
    help="Without asking, replace old names in your pages, formats.toml and samples.",
)
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing. Exit with status 1 if a schema would change or a comment needs review.",
)
def command(
    source: Path,
    upstream: Path,
    roots: tuple[str, ...],
    includes: tuple[Path, ...],
    adopt_comments: bool,
    reviewed: tuple[str, ...],
    rewrite: bool,
    check: bool,
) -> None:
    """Keep your own commented copy of someone else's schemas.

    The .proto files in SOURCE are created or updated. Numbers, names, types and options come from
    UPSTREAM. Your comments are kept, and upstream's are taken only with --comments. Each run lists
    the comments to write or review, and every use of a name that upstream has changed.
    """
    with recording() as inputs:
        plan = plan_sync(
            source, upstream, roots, includes, adopt_comments=adopt_comments, reviewed=reviewed
        )
        renames = Renames(plan.schema, plan.lock.renamed)
        uses = (
            plan_rewrites(source, renames, plan.packages, plan.writes) if plan.lock.renamed else []
        )
    print_changes(plan.changes)
    _print_meanings(plan)
    _print_uses(uses)
    if uses and not (rewrite or check) and _is_at_terminal():
        rewrite = click.confirm(f"Rewrite {counted(len(uses), 'file')} with the new names?")
        if inputs.have_changed():
            raise BuildError("nothing was changed, because files were edited meanwhile; run again")
    rewrites = {one.path: one.content for one in uses if rewrite}
    actions = {path: "update" if path.exists() else "create" for path in (*plan.writes, *rewrites)}
    actions |= dict.fromkeys(plan.deletions, "delete")
    if not check:
        _apply(plan, rewrites, uses_old_names=bool(uses) and not rewrite)
    for path, action in sorted(actions.items()):
        _say(f"Would {action} {shown(path)}" if check else f"{action.title()}d {shown(path)}")
    if uses and not rewrite:
        _say("To put the new names in, run sync again with --rewrite.")
    if is_current := not (actions or plan.stale):
        _say("Up to date with upstream.")
    raise SystemExit(1 if check and not is_current else 0)


def _is_at_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _apply(plan: Plan, rewrites: Mapping[Path, bytes], *, uses_old_names: bool) -> None:
    # The output is the only place where a dropped meaning lives on.
    if plan.dropped and not (sys.stdout and is_output_read()):
        raise BuildError(
            "nothing was changed, because the output was closed before the meanings that "
            "would be removed were printed"
        )
    if plan.apply(rewrites, uses_old_names=uses_old_names):
        note = f"Wrote {shown(plan.lock_path)} for the next sync; keep it with the schemas."
        err.print(Text(safe(note), "dim"), soft_wrap=True)


def _print_meanings(plan: Plan) -> None:
    _print_list(
        f"{counted(len(plan.dropped), 'meaning')} of definitions that upstream removed",
        [f"{note.subject}: {note.in_one_line()}" for note in plan.dropped],
    )
    _print_list(
        f"{counted(len(plan.unexplained), 'meaning')} still to write",
        [*map(_place, plan.unexplained)],
    )
    _print_list(
        f"{counted(len(plan.followed), 'adopted comment')} that upstream has changed",
        [f"{_place(one)}: {_in_one_line(one.doc)}" for one in plan.followed],
    )
    _print_list(
        f"{counted(len(plan.stale), 'meaning')} whose upstream comment has changed",
        [
            line
            for one in plan.stale
            for line in (
                _place(one.definition),
                f"  ours:      {_in_one_line(one.definition.doc)}",
                f"  upstream:  {_in_one_line(one.comment) or '(no comment any more)'}",
            )
        ],
        "Each is listed until you edit it after a sync, or sync with --reviewed NAME.",
    )


def _print_uses(uses: Sequence[Rewrite]) -> None:
    lines = [
        line
        for one in uses
        for number, old, new in one.lines
        for line in (f"{shown(one.path)}:{number}", f"  - {old.strip()}", f"  + {new.strip()}")
    ]
    count = sum(len(one.lines) for one in uses)
    _print_list(f"{counted(count, 'line uses', 'lines use')} an old name", lines)


def _print_list(heading: str, lines: Sequence[str], advice: str = "") -> None:
    """Nothing at all if there are no lines."""
    if lines:
        _say(heading, "bold")
        _say("\n".join(f"  {line}" for line in lines))
        _say(f"{advice}\n" if advice else "")


def _place(definition: Definition) -> str:
    return f"{definition.file}:{definition.line}  {definition.full_name}"


def _in_one_line(text: str) -> str:
    return " ".join(text.split())


def _say(line: str, style: str = "") -> None:
    out.print(Text(safe(line), style), soft_wrap=True)
