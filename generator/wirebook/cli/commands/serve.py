"""`wirebook serve`."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from wirebook.cli import sites
from wirebook.cli.console import complain, err
from wirebook.cli.import_options import allow_missing_option, include_option
from wirebook.cli.ports import port_option
from wirebook.errors import BuildError
from wirebook.site.hosting import address_of, listen, serving
from wirebook.site.preview import Preview

_USUAL_PORT = 8000


@click.command(
    "serve",
    epilog="""\b
Examples:
  wirebook serve
  wirebook serve protos/ --port 9000""",
)
@sites.source_argument
@port_option(_USUAL_PORT)
@include_option
@allow_missing_option
@sites.since_option
def command(
    source: Path | None,
    port: int | None,
    includes: tuple[Path, ...],
    allow_missing: bool,
    since: str | None,
) -> None:
    """Serve a site, and rebuild it whenever its source changes.

    SOURCE is a site folder, a folder of .proto files, one such file or a descriptor set. Default:
    the site folder that you are in, or else the built-in site.

    Open pages reload, and a failed build is shown over the last good site. Only this machine can
    connect.
    """
    here = Path.cwd()
    earlier = sites.earlier_version(since, source, includes, allow_missing)
    with (
        suppress(KeyboardInterrupt),
        listen(port, _USUAL_PORT) as listener,
        TemporaryDirectory(prefix="wirebook-") as folder,
    ):
        preview = Preview(source, includes, Path(folder), allow_missing, earlier)
        _rebuild(preview)
        with serving(listener, preview.routes()):
            err.print(f"Serving at [bold]{address_of(listener)}[/] (Ctrl+C stops)")
            while True:
                preview.wait_for_change()
                _return_to(here)
                _rebuild(preview)


def _return_to(folder: Path) -> None:
    """The current folder may have been deleted, and made again. Failing that, go to its parent."""
    for place in (folder, *folder.parents):
        with suppress(OSError):
            os.chdir(place)
            return


def _rebuild(preview: Preview) -> None:
    started = time.monotonic()
    try:
        with sites.progress() as report:
            outcome = preview.rebuild(report)
    except (BuildError, OSError) as error:
        for mistake in error.diagnostics if isinstance(error, BuildError) else [error]:
            complain("error", str(mistake))
        err.print("The build failed. Waiting for a change.")
    else:
        sites.print_warnings(outcome)
        seconds = time.monotonic() - started
        err.print(f"[green]Built[/] {sites.contents(outcome)} in {seconds:.1f} s")
