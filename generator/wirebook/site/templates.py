"""Jinja templates: a site's own first, then the theme's."""

from __future__ import annotations

import posixpath
import traceback
from collections.abc import Mapping
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from wirebook.disk.files import read_text, shown
from wirebook.errors import BuildError, Diagnostic
from wirebook.site.highlight import code_block
from wirebook.site.markup import breakable
from wirebook.site.page import composed

THEME = Path(__file__).parent / "theme"


class Templates:
    def __init__(self, overrides: Mapping[str, Path]) -> None:
        """`overrides` holds the site's own templates, by name."""
        theme = jinja2.FunctionLoader(_read_theme)
        loaders: list[jinja2.BaseLoader] = [theme, jinja2.PrefixLoader({"wirebook": theme})]
        self._overrides = overrides
        if self._overrides:
            loaders.insert(0, jinja2.FunctionLoader(self._read_override))
        # Building someone else's site must not run their code. The sandbox is slower, so the
        # theme alone goes without.
        environment = SandboxedEnvironment if self._overrides else jinja2.Environment
        self._environment = environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters.update(breakable=breakable, code=code_block)

    def render(self, name: str, /, **values: object) -> Markup:
        try:
            return Markup(self._environment.get_template(name).render(values))
        except BuildError:
            raise
        except Exception as error:  # A template's expressions can raise anything.
            where = template_line(error, *map(str, self._overrides.values()))
            if not where:
                raise
            reason = getattr(error, "message", None) or str(error)
            if isinstance(error, jinja2.TemplateNotFound):
                reason = f"no template named {reason}"
            file, line = where
            raise BuildError([Diagnostic(reason, shown(Path(file)), line)]) from None

    def _read_override(self, name: str) -> tuple[str, str, None] | None:
        path = self._overrides.get(composed(posixpath.normpath(name)))
        return (read_text(path), str(path), None) if path else None


def _read_theme(name: str) -> tuple[str, str, None] | None:
    """The theme's files end in `.jinja` so that linters do not take them for HTML."""
    path = THEME / "templates" / f"{name}.jinja"
    exists = ".." not in path.parts[len(THEME.parts) :] and path.is_file()
    return (path.read_text(encoding="utf-8"), str(path), None) if exists else None


def template_line(error: BaseException, *prefixes: str) -> tuple[str, int | None] | None:
    """The file and line where `error` arose, counting only files that start with a prefix."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if frame.filename.startswith(prefixes)]
    return (ours[-1].filename, ours[-1].lineno) if ours else None
