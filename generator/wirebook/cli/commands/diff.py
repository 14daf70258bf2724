"""`wirebook diff`: what changed between two versions of some schemas."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import click
from rich.text import Text

from wirebook.cli.console import out, safe
from wirebook.cli.github import workflow_commands
from wirebook.cli.import_options import allow_missing_option, include_option
from wirebook.schema.diff import Breaks, Change, Impact, compare
from wirebook.schema.diff.changes import DATA, is_matched, kind_of, tally
from wirebook.schema.diff.versions import Loader

_FAILING = {"wire": Breaks.WIRE, "json": DATA | Breaks.HTTP, "source": ~Breaks.NOTHING}
_COLOURS = {Breaks.WIRE: "red", Breaks.SOURCE: "cyan", Breaks.NOTHING: "green"}
_VERB_WIDTH = len("renumbered")


@click.command(
    "diff",
    epilog="""\b
Examples:
  wirebook diff v1/ v2/
  wirebook diff v1.0:protos v2.0:protos --json
  wirebook diff main protos/ --fail-on source --ignore '*.v1alpha*' --format github""",
)
@click.argument("old")
@click.argument("new")
@include_option
@allow_missing_option
@click.option(
    "--fail-on",
    type=click.Choice(list(_FAILING)),
    default="wire",
    help="Which breaks give exit status 1. wire (default): those of binary data. "
    "json: also of JSON and HTTP routes. source: also of generated code.",
)
@click.option(
    "--ignore",
    "ignored",
    multiple=True,
    metavar="PATTERN",
    help="Leave out changes within the full names, files or folders that match this glob. "
    "May be repeated.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "github"]),
    help="text (default). json: one object. github: annotations for GitHub Actions.",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
def command(
    old: str,
    new: str,
    includes: tuple[Path, ...],
    allow_missing: bool,
    fail_on: str,
    ignored: tuple[str, ...],
    output_format: str | None,
    as_json: bool,
) -> None:
    """List the changes between two schemas, and what they break.

    OLD and NEW are each a folder, a .proto file, a descriptor set, or a git revision as REVISION or
    REVISION:PATH. A revision alone takes the other side's path. To compare two files of data, use
    compare.
    """
    if as_json and output_format not in (None, "json"):
        raise click.UsageError(f"--json cannot go with --format {output_format}.")
    before, after = Loader(includes, allow_missing).load_pair(old, new)
    paths_count = not (before.is_one_file and after.is_one_file)
    found = compare(before.schema, after.schema, paths_count=paths_count)
    changes = [change for change in found if not _is_ignored(change, ignored)]
    failing = _FAILING[fail_on]
    if as_json or output_format == "json":
        click.echo(json.dumps(_report(changes), indent=2))
    else:
        if output_format == "github":
            for line in workflow_commands(changes, failing, before, after):
                click.echo(line)
        else:
            print_changes(changes)
        out.print(_closing_line(changes, len(found) - len(changes)), soft_wrap=True)
    raise SystemExit(1 if any(change.breaks & failing for change in changes) else 0)


def _is_ignored(change: Change, patterns: Sequence[str]) -> bool:
    return any(is_matched(side, patterns) for side in (change.old, change.new) if side)


def _report(changes: Sequence[Change]) -> dict[str, object]:
    counts = Counter(change.impact for change in changes)
    summary = {impact.label: counts[impact] for impact in reversed(Impact)}
    return {"changes": [change.as_json() for change in changes], "summary": summary}


def _closing_line(changes: Sequence[Change], ignored: int) -> str:
    line = tally(changes) if changes else "No changes"
    return f"{line}; {ignored:,} ignored." if ignored else f"{line}."


def print_changes(changes: Sequence[Change]) -> None:
    """Each under a heading for the worst that it breaks. They come as `compare` orders them."""
    for worst, group in groupby(changes, lambda change: change.breaks.worst):
        lines = [Text(worst.heading, f"bold {_COLOURS.get(worst, 'yellow')}")]
        for change in group:
            subject = change.subject
            place = f"{subject.file}:{subject.line}" if subject.line else subject.file
            line = Text(f"  {change.change:<{_VERB_WIDTH}}  {kind_of(subject)} ")
            line.append(safe(subject.full_name), "bold")
            if place != subject.full_name:
                line.append(f"  {safe(place)}", "dim")
            lines.append(line)
            if change.detail:
                lines.append(Text(f"  {'':<{_VERB_WIDTH}}  {safe(change.detail)}"))
        out.print(Text("\n").join(lines), end="\n\n", soft_wrap=True)
