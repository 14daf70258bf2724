"""`wirebook init`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from wirebook.cli import sites
from wirebook.cli.console import complain, err
from wirebook.cli.import_options import allow_missing_option, include_option
from wirebook.disk.files import shown
from wirebook.site.scaffold import WORKFLOW, create_site, repository_of
from wirebook_explorer.core.wording import listed_briefly


@click.command(
    "init",
    epilog="""\b
Examples:
  wirebook init my-site
  wirebook init my-site --proto protos/ -I third_party/""",
)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--proto",
    metavar="PATH",
    type=click.Path(exists=True, path_type=Path),
    help="Your .proto files or descriptor set, left where they are. "
    "Default: those in DIR, or else an example.",
)
@include_option
@allow_missing_option
def command(
    folder: Path, proto: Path | None, includes: tuple[Path, ...], allow_missing: bool
) -> None:
    """Start a site folder.

    DIR gets settings, a home page and a GitHub Pages workflow. No existing file is overwritten.
    """
    site = create_site(folder, proto, includes, allow_missing)
    err.print(f"[green]Created[/] a site in [bold]{sites.plain(folder)}[/]:")
    for path in site.files:
        err.print(f"  {sites.plain(path)}")
    err.print(f"\nTo see it, run [bold]wirebook serve {sites.plain(shlex.quote(str(folder)))}[/]")
    if (repository := repository_of(folder)) != folder.resolve():
        err.print(
            f"To publish it, move {WORKFLOW} to the repository's root, {sites.plain(repository)}"
        )
    if site.outside:
        names = listed_briefly(map(shown, site.outside), 3)
        complain("warning", f"the workflow must also fetch what is outside the repository: {names}")
