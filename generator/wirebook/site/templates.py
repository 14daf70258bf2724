"""Jinja templates: a site's own first, then the theme's."""

from __future__ import annotations

import traceback
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from wirebook.disk.files import read_text
from wirebook.errors import BuildError, Diagnostic
from wirebook.site.markup import breakable

THEME = Path(__file__).parent / "theme"


class Templates:
    def __init__(self, overrides: Path | None) -> None:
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
        self._environment.filters["breakable"] = breakable

    def render(self, name: str, /, **values: object) -> Markup:
        try:
            return Markup(self._environment.get_template(name).render(values))
        except (jinja2.TemplateError, TypeError, ValueError, RecursionError) as error:
            where = self._overrides and template_line(error, str(self._overrides))
            if not where:
                raise
            missing = "no template named " * isinstance(error, jinja2.TemplateNotFound)
            reason = getattr(error, "message", None) or error
            raise BuildError([Diagnostic(f"{missing}{reason}", *where)]) from None

    def _read_override(self, name: str) -> tuple[str, str, None] | None:
        if self._overrides is None or ".." in Path(name).parts or Path(name).is_absolute():
            return None
        path = self._overrides / name
        return (read_text(path), str(path), None) if path.is_file() else None


def _read_theme(name: str) -> tuple[str, str, None] | None:
    """The theme's files end in `.jinja` so that linters do not take them for HTML."""
    path = THEME / "templates" / f"{name}.jinja"
    exists = ".." not in path.parts[len(THEME.parts) :] and path.is_file()
    return (path.read_text(encoding="utf-8"), str(path), None) if exists else None


def template_line(error: BaseException, prefix: str) -> tuple[str, int | None] | None:
    """The innermost template, among those whose path starts with `prefix`, that `error` left."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if frame.filename.startswith(prefix)]
    return (ours[-1].filename, ours[-1].lineno) if ours else None
