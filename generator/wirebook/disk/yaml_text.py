"""Reading the YAML that other tools keep: buf's configuration, and a page's front matter."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from wirebook.disk.files import shown
from wirebook.errors import BuildError, Diagnostic


def parse_yaml(text: str, file: Path) -> Any:
    """Mappings, lists and strings. No value becomes a number or a date, so `1.10` stays whole."""
    import yaml  # Most commands meet no YAML, and need not wait for this.

    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = (mark.line + 1, mark.column + 1) if mark else ()
        reason = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise BuildError([Diagnostic(f"not valid YAML: {reason}", shown(file), *place)]) from None
