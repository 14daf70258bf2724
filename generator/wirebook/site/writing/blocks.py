"""Code blocks that the build computes: ```` ```bytes ````, and those marked `run`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from markdown_it.token import Token
from markupsafe import Markup

from wirebook.errors import unknown
from wirebook.site.examples.guides import Guides
from wirebook.site.examples.layers import write
from wirebook.site.examples.sources import Sources
from wirebook.site.examples.worked import work_through
from wirebook.site.highlight import code_block
from wirebook.site.page import Page
from wirebook.site.project import ContentError, Project
from wirebook.site.reference import comments
from wirebook.site.reference.places import Places
from wirebook_explorer.core.wording import counted


@dataclass(slots=True)
class Blocks:
    project: Project
    places: Places
    sources: Sources
    guides: Guides
    _guide_runs: dict[int, Future[Markup]] = field(default_factory=dict)

    def run_guides(self, tokens: Iterable[Token]) -> None:
        """Each starts a process of its own, so they go side by side, ahead of the pages."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for token in tokens:
                if token.type == "fence" and token.info.split()[1:2] == ["run"]:
                    self._guide_runs[id(token)] = pool.submit(self._guide, token)

    def run(self, token: Token, page: Page) -> Markup | None:
        """None for an ordinary code block."""
        if id(token) in self._guide_runs:
            return self._guide_runs[id(token)].result()
        match token.info.split():
            case ["bytes", message, *rest]:
                layers = _options(rest, "layers").get("layers", "")
                wrappers = [layer for layer in layers.split(",") if layer]
                return self._worked(token.content, page, message, wrappers)
            case ["bytes"]:
                raise ContentError("`bytes` needs the full name of a message")
        return None

    def _worked(self, block: str, page: Page, message: str, wrappers: list[str]) -> Markup:
        schema = self.project.schema
        if message not in schema.messages:
            raise ContentError(unknown("message", message, schema.messages))
        text = self.sources.expand(block)
        if not self.project.can_open_files:
            write(text, schema, message, wrappers)
            return Markup()
        worked = work_through(text, schema, message, wrappers)
        page.add_releases(self.project.releases_of([schema.messages[message].file]))
        return self.project.templates.render(
            "parts/worked.html",
            page=page,
            message=schema.messages[message],
            layers=wrappers,
            size=counted(worked.size, "byte"),
            source=code_block(text.tidy, "textproto"),
            worked=worked,
            addresses=self.places.addresses,
            phrase=comments.phrase,
        )

    def _guide(self, token: Token) -> Markup:
        language, _, *rest = token.info.split()
        if language not in ("console", "python"):
            raise ContentError(f"only `console` and `python` blocks can run, not `{language}`")
        block, options = token.content, _options(rest, "sample", "lines")
        sample, lines = options.get("sample"), options.get("lines", "0")
        if not lines.isdecimal():
            raise ContentError(f"`lines` must be a whole number, not `{lines}`")
        if not self.project.can_open_files:
            return Markup()
        if language == "python":
            runs = [(code_block(block, "python"), self.guides.python(block, sample))]
        else:
            commands = self.guides.console(block, sample)
            runs = [(code_block(f"$ {line}", "console"), output) for line, output in commands]
        shown = [(code, _first_lines(output, int(lines))) for code, output in runs]
        return self.project.templates.render("parts/guide.html", runs=shown)


def _options(words: list[str], *known: str) -> dict[str, str]:
    options = {name: value for name, _, value in (word.partition("=") for word in words)}
    for name, value in options.items():
        if name not in known or not value:
            usage = " and ".join(f"`{option}=…`" for option in known)
            raise ContentError(f"`{name}` is not understood here: this block takes {usage}")
    return options


def _first_lines(output: str, count: int) -> str:
    lines = [line.rstrip() for line in output.strip("\n").split("\n")]
    if 0 < count < len(lines):
        lines[count:] = [f"… {counted(len(lines) - count, 'more line')}"]
    return "\n".join(lines)
