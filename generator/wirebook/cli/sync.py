"""`wirebook sync`: follow upstream's definitions and keep our own comments."""

from __future__ import annotations

import sys
from pathlib import Path

import click
from rich.text import Text

from wirebook.cli.console import out, safe
from wirebook.cli.diff import print_changes
from wirebook.cli.endings import is_output_read
from wirebook.cli.sites import include_option
from wirebook.disk.files import shown
from wirebook.errors import BuildError
from wirebook.schema.sync.plan import Plan, plan_sync
from wirebook_explorer.core.wording import counted


@click.command()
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
    metavar="MESSAGE",
    help="Keep only what this message, enum or service reaches. May be repeated.",
)
@include_option
@click.option("--check", is_flag=True, help="Only report; exit with 1 if anything would change.")
def command(
    source: Path, upstream: Path, roots: tuple[str, ...], includes: tuple[Path, ...], check: bool
) -> None:
    """Create or update SOURCE's .proto files from upstream's.

    Numbers, names, types and options come from UPSTREAM. Comments come only from SOURCE, so your
    meanings are kept and none of theirs is taken. Lists the meanings still to write.

    \b
    Examples:
      wirebook sync schemas/ --from ../service/protos
      wirebook sync my-site/ --from api.binpb --root shop.Order
      wirebook sync my-site/ --from api.binpb --root shop.Order --check
    """
    plan = plan_sync(source, upstream, roots, includes)
    actions = {path: "update" if path.exists() else "create" for path in plan.writes}
    actions |= dict.fromkeys(plan.deletions, "delete")
    print_changes(plan.changes)
    _print_meanings(plan)
    if not check:
        # The output is the only place where a dropped meaning lives on.
        if plan.dropped and not (sys.stdout and is_output_read()):
            raise BuildError(
                "nothing was changed, because the output was closed before the meanings that "
                "would be removed were printed"
            )
        plan.apply()
    for path, action in sorted(actions.items()):
        _say(f"Would {action} {shown(path)}" if check else f"{action.title()}d {shown(path)}")
    if plan.is_empty:
        _say("Up to date with upstream.")
    raise SystemExit(1 if check and not plan.is_empty else 0)


def _print_meanings(plan: Plan) -> None:
    if plan.dropped:
        _say(
            f"{counted(len(plan.dropped), 'meaning')} of definitions that upstream removed", "bold"
        )
        for note in plan.dropped:
            _say(f"  {note.subject}: {note.in_one_line()}")
        out.print()
    if plan.unexplained:
        _say(f"{counted(len(plan.unexplained), 'meaning')} still to write", "bold")
        for definition in plan.unexplained:
            _say(f"  {definition.file}:{definition.line}  {definition.full_name}")
        out.print()


def _say(line: str, style: str = "") -> None:
    out.print(Text(safe(line), style), soft_wrap=True)
