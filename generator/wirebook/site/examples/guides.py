"""Running a guide's commands and Python on the samples, for the page to show what they print."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import wirebook
import wirebook_explorer
from wirebook.api.schemas import DEFAULT_VARIABLE
from wirebook.disk.cache import read_entry, write_entry
from wirebook.disk.locations import cache_folder
from wirebook.errors import unknown
from wirebook.schema.sources import SITE_SETTINGS, locate
from wirebook.site.examples.samples import Sample
from wirebook.site.project import ContentError, Project

_COMMANDS = ("inspect", "decode", "export", "query", "stats")
_SECONDS_ALLOWED = 120
_RUNNER = "wirebook.cli.guide_runner"


class Guides:
    """Each block runs in a new folder that holds the files of the samples that it mentions."""

    def __init__(self, project: Project, samples: Sequence[Sample]) -> None:
        self._project = project
        self._samples = samples

    def console(self, block: str, sample: str | None) -> list[tuple[str, str]]:
        """Each `$ command` of the block, with its output."""
        lines = [(n, line.strip()) for n, line in enumerate(block.split("\n"), 1) if line.strip()]
        for number, line in lines:
            _check_command(line, number)
        outputs = self._run("console", block, sample).split("\0")
        return [(line[2:], output) for (_, line), output in zip(lines, outputs, strict=False)]

    def python(self, block: str, sample: str | None) -> str:
        if not self._project.config.run_python:
            reason = "a page's Python runs only if wirebook.toml has `run_python = true`"
            raise ContentError(reason)
        return self._run("python", block, sample)

    def _files(self, block: str, chosen: str | None) -> dict[str, bytes]:
        if chosen and chosen not in (ids := [sample.id for sample in self._samples]):
            raise ContentError(unknown("sample", chosen, ids))
        files: dict[str, bytes] = {}
        words = set(re.split(r"""[\s"'/=]""", block))
        for sample in self._samples:
            tops = {name.partition("/")[0] for name in sample.files}
            if sample.id == chosen or (not chosen and any(_is_in(t, block, words) for t in tops)):
                if clash := next((name for name in sample.files if name in files), None):
                    raise ContentError(f"several samples have `{clash}`: choose one with sample=ID")
                files |= sample.files
        return files

    def _run(self, language: str, block: str, sample: str | None) -> str:
        files = self._files(block, sample)
        inputs = (language, block, sorted(files.items()), self._project.schema.digest, _code())
        kept = cache_folder() / "guides" / hashlib.sha256(repr(inputs).encode()).hexdigest()
        if (earlier := read_entry(kept)) is not None:
            return earlier.decode()
        with TemporaryDirectory(prefix="wirebook-") as folder, self._schemas() as places:
            for name, data in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            output = self._printed(language, block, folder, places)
        write_entry(kept, output.encode())
        return output

    @contextmanager
    def _schemas(self) -> Iterator[list[Path]]:
        """A source and its import folders. What `hide` names is not in them, so none is printed."""
        project = self._project
        if not project.config.hide:
            yield [project.source, *project.includes]
            return
        with TemporaryDirectory(prefix="wirebook-") as folder:
            Path(folder, "public.binpb").write_bytes(project.schema.descriptors)
            Path(folder, SITE_SETTINGS).write_text('schemas = "public.binpb"', encoding="utf-8")
            if formats := locate(project.source, project.includes).formats:
                shutil.copy(formats, folder)
            yield [Path(folder)]

    def _printed(self, language: str, block: str, folder: str, places: list[Path]) -> str:
        # What is printed must not depend on the terminal that the build runs in.
        fixed = {"COLUMNS": "88", "NO_COLOR": "1", "TTY_COMPATIBLE": "0", "PYTHONHASHSEED": "0"}
        environment = {**os.environ, **fixed, "TZ": "UTC", "PYTHONIOENCODING": "utf-8"}
        # A guide shows what a reader types, with no --schemas.
        environment[DEFAULT_VARIABLE] = os.pathsep.join(str(path.absolute()) for path in places)
        environment.pop("FORCE_COLOR", None)
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", _RUNNER, language],
                input=block,
                capture_output=True,
                cwd=folder,
                env=environment,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS_ALLOWED,
            )
        except subprocess.TimeoutExpired:
            raise ContentError(f"this block did not finish in {_SECONDS_ALLOWED} s") from None
        if done.returncode:
            line, _, reason = done.stderr.rpartition("\0")[2].strip().partition(" ")
            if line.isdigit():
                raise ContentError(reason, int(line))
            raise ContentError(f"this block failed: {done.stderr.strip()}")
        return done.stdout


def _is_in(name: str, block: str, words: set[str]) -> bool:
    return name in words or (" " in name and name in block)


def _check_command(line: str, number: int) -> None:
    """Commands need no setting to allow them, so they can only read and write their own folder."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise ContentError(f"this command cannot be read: {str(error).lower()}", number) from None
    is_ours = words[:2] == ["$", "wirebook"] and len(words) > 2 and words[2] in _COMMANDS
    if not is_ours and not (words[:2] == ["$", "cat"] and len(words) == 3):
        allowed = f"`$ wirebook {'|'.join(_COMMANDS)} ...` or `$ cat FILE`"
        raise ContentError(f"each line here must be {allowed}", number)
    for word in words:
        path = PureWindowsPath(re.sub(r"^--[\w-]+=|^-[a-zA-Z]", "", word))
        if path.anchor or ".." in path.parts:
            raise ContentError(f"`{word}` is outside the folder of samples", number)


@cache
def _code() -> list[tuple[str, int]]:
    """Changes whenever Wirebook's own code does."""
    packages = (Path(package.__path__[0]) for package in (wirebook, wirebook_explorer))
    return sorted((str(p), p.stat().st_mtime_ns) for root in packages for p in root.rglob("*.py"))
