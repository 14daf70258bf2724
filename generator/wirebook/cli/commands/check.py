"""`wirebook check`."""

from __future__ import annotations

from pathlib import Path

import click

from wirebook import site
from wirebook.cli import sites
from wirebook.cli.console import err
from wirebook.cli.import_options import allow_missing_option, include_option


@click.command(
    "check",
    epilog="""\b
Examples:
  wirebook check my-site/
  wirebook check protos/ -I third_party/""",
)
@sites.source_argument
@include_option
@allow_missing_option
@sites.since_option
def command(
    source: Path | None, includes: tuple[Path, ...], allow_missing: bool, since: str | None
) -> None:
    """Run all of a build's checks, and write nothing.

    SOURCE is a site folder, a folder of .proto files, one such file or a descriptor set. Default:
    the site folder that you are in, or else the built-in site.

    Schemas, settings, samples, examples and links are checked, and the exit status is 1 if a build
    would fail. The network is needed only to fetch a common import, once.
    """
    with sites.progress() as report:
        earlier = sites.earlier_version(since, source, includes, allow_missing)
        outcome = site.check(source, includes, report, allow_missing=allow_missing, since=earlier)
    sites.print_warnings(outcome)
    err.print(f"[green]Checked[/] {sites.contents(outcome)}: no mistakes")
