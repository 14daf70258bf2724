"""`wirebook check`."""

from __future__ import annotations

from pathlib import Path

import click

from wirebook import site
from wirebook.cli import sites
from wirebook.cli.console import err
from wirebook.cli.import_options import allow_missing_option, include_option


@click.command("check")
@sites.source_argument
@include_option
@allow_missing_option
@sites.since_option
def command(
    source: Path | None, includes: tuple[Path, ...], allow_missing: bool, since: str | None
) -> None:
    """Run all of a build's checks, and write nothing.

    It checks schemas, settings, samples, examples, links and anchors, and exits with 1 if a build
    would fail. It needs the network only to fetch a common import, once. SOURCE is as for build.

    \b
    Examples:
      wirebook check docs/
      wirebook check protos/ -I third_party/
    """
    with sites.progress() as report:
        earlier = sites.earlier_version(since, source, includes, allow_missing)
        outcome = site.check(source, includes, report, allow_missing=allow_missing, since=earlier)
    sites.print_warnings(outcome)
    err.print(f"[green]Checked[/] {sites.contents(outcome)}: no mistakes")
