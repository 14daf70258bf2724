"""The option that `serve` and `open` share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click


def port_option(usual: int) -> Callable[[Any], Any]:
    return click.option(
        "--port",
        metavar="N",
        type=click.IntRange(0, 65535),
        help=f"The port on 127.0.0.1. Default: the first free one from {usual}.",
    )
