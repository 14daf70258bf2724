"""Options that name a file on this machine."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from wirebook.api.storage.urls import is_url


class LocalPath(click.Path):
    """Refuses a URL, which would otherwise be taken for a folder called `s3:`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(path_type=Path, **options)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if is_url(str(value)):
            why = "it must be on this machine. Only the data that is read may be a URL."
            self.fail(why, param, ctx)
        return super().convert(value, param, ctx)
