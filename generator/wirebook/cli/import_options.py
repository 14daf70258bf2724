"""The options that go with every argument that names schemas."""

from __future__ import annotations

import click

from wirebook.cli.paths import LocalPath

include_option = click.option(
    "-I",
    "--include",
    "includes",
    metavar="DIR",
    multiple=True,
    type=LocalPath(exists=True, file_okay=False),
    help="A further folder in which to look for imports. May be repeated.",
)
allow_missing_option = click.option(
    "--allow-missing",
    is_flag=True,
    help="Go on without imports that are not found. Their types are marked as unknown.",
)
