"""`wirebook open`."""

from __future__ import annotations

import os
import sys
import time
import webbrowser
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import click
from starlette.middleware import Middleware

from wirebook.api.schemas import load_schemas
from wirebook.api.storage.opening import find
from wirebook.cli import sites
from wirebook.cli.console import err
from wirebook.cli.inputs import Input, InputCommand, input_options, report
from wirebook.cli.ports import port_option
from wirebook.site.hosting import address_of, listen, serving
from wirebook.site.served.access import Access
from wirebook.site.served.listings import NamedPath
from wirebook.site.served.reference import write_reference
from wirebook.site.served.routes import routes
from wirebook_explorer.schema.model import Schema

_USUAL_PORT = 8600
"""Apart from those of `serve`, whose sites leave a service worker behind."""


@click.command(
    "open",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook open model.onnx
  wirebook open logs/ --port 8600 --no-browser
  wirebook open old.onnx new.onnx
  wirebook open s3://bucket/orders.bin --schemas protos/""",
)
@input_options
@click.argument("other", required=False)
@port_option(_USUAL_PORT)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--follow-links", is_flag=True, help="Also serve links that lead out of the folder.")
def command(
    input: Input, other: str | None, port: int | None, no_browser: bool, follow_links: bool
) -> None:
    """Show a file in the explorer, or compare two there.

    The browser reads only the parts that it needs, and a log that is being written grows in its
    charts. Only this machine can connect, and only with the address that is printed. To reach it
    from another, use a tunnel: ssh -L 8600:127.0.0.1:8600 HOST.
    """
    if input.path == other == "-":
        raise click.UsageError("Only one of the two can be standard input.")
    schema = load_schemas(input.schemas)
    inputs = [input] if other is None else [input, replace(input, path=other)]
    paths = [_named_path(each, schema, follow_links) for each in inputs]
    access = Access(_first_page(input, is_pair=other is not None))
    with (
        suppress(KeyboardInterrupt),
        listen(port, _USUAL_PORT) as listener,
        TemporaryDirectory(prefix="wirebook-") as folder,
    ):
        # A browser that comes before the site is made waits its turn at the socket.
        click.echo(address_of(listener) + access.path)
        report(problem for path in paths for problem in path.problems())
        with sites.progress() as progress:
            write_reference(schema, Path(folder), progress)
        with serving(listener, routes(paths, Path(folder), access), Middleware(access.guard)):
            err.print("Whoever has this address can read the files. Ctrl+C stops.")
            if not no_browser and _has_browser():
                webbrowser.open(address_of(listener) + access.ticket())
            while True:
                time.sleep(60)


def _named_path(input: Input, schema: Schema, follow_links: bool) -> NamedPath:
    """A wrong path or option ends the command here, before there is an address."""
    found = input.find(schema)
    again = partial(find, input.path, schema)
    if input.item is not None:
        input.open(schema=schema, found=found)
    return NamedPath(found, again, schema, input.request(schema), follow_links)


def _first_page(input: Input, is_pair: bool) -> str:
    """Its address from the site's root, as `web/shell/address.js` reads it."""
    which = {"open": "2", "against": "1"} if is_pair else {"open": "1"}
    choices = {"item": input.item, "layers": input.layers, "as": input.as_}
    return "explorer/#" + urlencode(which | {key: each for key, each in choices.items() if each})


def _has_browser() -> bool:
    """In a remote shell, `webbrowser` would start one for text, which takes the terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(map(os.environ.get, signs))
