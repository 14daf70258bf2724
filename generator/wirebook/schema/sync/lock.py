"""`upstream.lock`: what one sync must remember for the next. It holds none of upstream's words."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.files import is_file
from wirebook.schema.diff.renames import out_of_use
from wirebook_explorer.schema.model import Schema

LOCK = "upstream.lock"

_HEADING = "# Written by `wirebook sync`. Keep it in version control with the schemas."


@dataclass(frozen=True, slots=True)
class Lock:
    """Each table is keyed by a full name."""

    comments: dict[str, str] = field(default_factory=dict)
    """A digest of the upstream comment that our meaning is known to agree with. Empty for none."""
    stale: dict[str, str] = field(default_factory=dict)
    """Digests of upstream's newer comment and of our meaning, as they were when sync said so."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Old names and their new ones, for as long as our pages, rules or samples use any."""

    @classmethod
    def read(cls, path: Path) -> Lock:
        """An empty one if there is no such file."""
        if not is_file(path):
            return cls()
        top = settings.read(path)
        tables = (top.table(each.name) for each in fields(cls))
        lock = cls(*({name: table.text(name, "") for name in table} for table in tables))
        top.finish()
        return lock

    def following(self, renames: Mapping[str, str], schema: Schema) -> Lock:
        """The lock after these further renames, without what the resulting schema lacks."""

        def moved(table: Mapping[str, str]) -> dict[str, str]:
            entries = ((renames.get(name, name), value) for name, value in table.items())
            return {name: value for name, value in entries if schema.find(name)}

        earlier = {was: renames.get(now, now) for was, now in self.renamed.items()}
        return Lock(
            moved(self.comments), moved(self.stale), out_of_use({**earlier, **renames}, schema)
        )

    def text(self) -> str:
        lines = [_HEADING, f"version = {settings.VERSION}"]
        for title, table in asdict(self).items():
            if table:
                pairs = (map(_quoted, pair) for pair in sorted(table.items()))
                lines += ["", f"[{title}]", *map(" = ".join, pairs)]
        return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
