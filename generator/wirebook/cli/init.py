"""`wirebook init`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from wirebook.cli import sites
from wirebook.cli.console import err
from wirebook.site.scaffold import WORKFLOW, create_site, repository_of


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--proto",
    metavar="PATH",
    type=click.Path(exists=True, path_type=Path),
    help="Your .proto files or descriptor set, left where they are. "
    "Default: those in DIR, or else an example.",
)
def command(folder: Path, proto: Path | None) -> None:
    """Start a site with a page, a format and a GitHub Pages workflow.

    No existing file is overwritten.

    \b
    Examples:
      wirebook init docs
      wirebook init docs --proto protos/
    """
    written = create_site(folder, proto)
    err.print(f"[green]Created[/] a site in [bold]{sites.plain(folder)}[/]:")
    for path in written:
        err.print(f"  {sites.plain(path)}")
    err.print(f"\nTo see it, run [bold]wirebook serve {sites.plain(shlex.quote(str(folder)))}[/]")
    if (repository := repository_of(folder)) != folder.resolve():
        err.print(
            f"To publish it, move {WORKFLOW} to the repository's root, {sites.plain(repository)}"
        )
