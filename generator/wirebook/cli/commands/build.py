"""`wirebook build`."""

from __future__ import annotations

from pathlib import Path

import click
from click.core import ParameterSource

from wirebook import site
from wirebook.cli import sites
from wirebook.cli.console import err
from wirebook.cli.import_options import allow_missing_option, include_option


@click.command(
    "build",
    epilog="""\b
Examples:
  wirebook build protos/
  wirebook build protos/ -I third_party/ -o public
  wirebook build api.binpb
  wirebook build protos/ --since v1.0""",
)
@sites.source_argument
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    default="site",
    type=click.Path(path_type=Path),
    help="Where to write the site. It changes only if the build succeeds, "
    "and your own files in it are kept. Default: site.",
)
@click.option(
    "--format",
    type=click.Choice(["html", "markdown"]),
    default="html",
    help="html (default): a site with an explorer. markdown: pages to commit and read on GitHub.",
)
@include_option
@allow_missing_option
@sites.since_option
def command(
    source: Path | None,
    output: Path,
    format: str,
    includes: tuple[Path, ...],
    allow_missing: bool,
    since: str | None,
) -> None:
    """Build reference pages and an explorer as a static site.

    SOURCE is a site folder, a folder of .proto files, one such file or a descriptor set. Default:
    the site folder that you are in, or else the built-in site.
    """
    given = click.get_current_context().get_parameter_source
    if source and given("source") is given("output") is ParameterSource.DEFAULT:
        output = source / output  # The same place, from wherever in the site folder one builds.
    with sites.progress() as report:
        outcome = site.build(
            source,
            output,
            includes,
            report,
            allow_missing=allow_missing,
            since=sites.earlier_version(since, source, includes, allow_missing),
            as_markdown=format == "markdown",
        )
    sites.print_warnings(outcome)
    err.print(f"[green]Built[/] {sites.contents(outcome)} in [bold]{sites.plain(output)}[/]")
