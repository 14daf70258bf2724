"""An opened file or folder: the one surface for the worker, the command line and the Python API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.problems import InputError, Problem, Problems
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.identify import Identifier
from wirebook_explorer.identify.files import UNKNOWN, File, Folder, Located
from wirebook_explorer.lenses import load_lens
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.lenses.generic import GenericLens
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.node import Node

_MISSPELLINGS = ("bad-text", "bad-hex", "bad-base64", "bad-decimal", "bad-escaped")
_ROOT_CAUSES = ("line-endings", *_MISSPELLINGS, "truncated", "zero-filled")


class Document:
    """Opening reads only enough to identify the main file; `analyse` reads the rest."""

    def __init__(
        self,
        schema: Schema,
        sources: Iterable[Source],
        as_: str | None = None,
        *,
        find_nearby: Callable[[str], Source | None] | None = None,
    ) -> None:
        """`find_nearby` gives a file that was not opened but lies beside one that was."""
        self.schema = schema
        automatic = Identifier(schema, _run_check)
        chosen = automatic if as_ is None else Identifier(schema, _run_check, as_)
        sources = list(sources) or list[Source]([BytesSource(b"")])
        main, tried = _main_file(schema, sources, automatic, as_)

        def identify(source: Source) -> File:
            """A choice applies to the main file, and to the others that are of its kind."""
            if as_ is not None and source is main:
                return chosen.identify(source)
            file = tried.get(source.name) or automatic.identify(source)
            is_kin = main.name in tried and file.format_id == tried[main.name].format_id
            return chosen.identify(source) if as_ is not None and is_kin else file

        self.folder = Folder(schema, sources, identify, find_nearby=find_nearby)
        self.file = self.folder.file(main.name)
        self.lens = self.lens_for(self.file)
        self._passed_over = [file for file in tried.values() if file.name != main.name]
        self._analysis = Shared(self._analyse)

    def lens_for(self, file: File) -> Lens:
        name = file.format and file.format.lens
        return (load_lens(name) if name else GenericLens)(file, self.folder)

    def analyse(self) -> Job[None]:
        """Check every field and checksum, and let the lens read what it needs."""
        return self._analysis.wait()

    @property
    def is_analysed(self) -> bool:
        return self._analysis.done

    @property
    def record_count(self) -> int | None:
        counts = [n for file in self.lens.files if (n := file.record_count) is not None]
        return sum(counts) if counts else None

    @property
    def problems(self) -> list[Problem]:
        """Those found so far, errors first, and causes before their consequences."""
        found = Problems()
        for file in dict.fromkeys([*self.lens.files, *self._companions()]):
            found.extend(file.problems)
        for file in dict.fromkeys([*self._passed_over, *self.folder.identified.values()]):
            if file is not self.file and file.format_id == UNKNOWN and self._is_expected(file):
                found.extend(_excused(problem) for problem in file.problems)
        return sorted(found, key=lambda p: (p.severity != "error", p.code not in _ROOT_CAUSES))

    def summary(self) -> dict[str, Any]:
        try:
            return self.lens.summary()
        except InputError:
            return {}  # `analyse` has reported the limit that it met.

    def messages(self) -> Iterator[Located | Progress]:
        """The file's one message, or every intact record of every shard."""
        for file in self.lens.files:
            yield from file.messages()

    def _companions(self) -> list[File]:
        """Files that the lens has looked into. One that joins files has looked into them all."""
        identified = [] if self.lens.joins_files else self.folder.identified.values()
        return [file for file in identified if file.format]

    def _is_expected(self, file: File) -> bool:
        """Whether the name promises a known format, so that its absence is worth reporting."""
        return any(format.matches_name(file.name) for format in self.schema.formats.values())

    def _analyse(self) -> Job[None]:
        try:
            yield from self.lens.analyse()
        except InputError as refusal:
            self.file.found.add(Problem.at(self.file.source, None, "limit", str(refusal)))
            if self.file.stream is None:
                return  # Checking the rest of a message that is refused would only delay saying so.
        for file in self.lens.files:
            if file.counted_elsewhere is None:
                yield from self.validate(file)

    def validate(self, file: File) -> Job[None]:
        """Check whatever the lens's own analysis has not."""
        if file.stream is not None:
            yield from file.stream.index()
            # Checksummed records of no known type may be anything, so nothing in them is wrong.
            is_opaque = file.message is None and file.stream.layer == "tfrecord"
            if not is_opaque and not (self.lens.validates_records and self._is_usual(file)):
                yield from file.validate_records()
        elif file.format_id != UNKNOWN and file.bundle is None:
            yield from file.validator.check(file.message, 0, file.source.size)
        for layer in file.compressed:
            yield from layer.measure()

    @staticmethod
    def _is_usual(file: File) -> bool:
        return bool(file.format and file.message and file.message.full_name in file.format.messages)


def _run_check(format: Format, name: str, node: Node) -> bool:
    return load_lens(format.lens or "").checks[name](node)


def _excused(problem: Problem) -> Problem:
    """Among other files, an empty one is a shard or a run that had nothing to write."""
    return replace(problem, severity="warning") if problem.code == "empty" else problem


def _main_file(
    schema: Schema, sources: list[Source], identifier: Identifier, as_: str | None
) -> tuple[Source, dict[str, File]]:
    """The file that a folder is about, and the files that were identified to find it.

    Files with a format's usual name come first: the shallowest, then in the formats' order.
    """
    if len(sources) == 1:
        return sources[0], {}
    formats = list(schema.formats.values())
    wanted = [f for f in formats if as_ == f.id or as_ in f.messages]

    def order(source: Source) -> tuple[bool, bool, int, int, str]:
        named = next((i for i, f in enumerate(formats) if f.matches_name(source.name)), None)
        is_wanted = any(format.matches_name(source.name) for format in wanted)
        return not is_wanted, named is None, source.name.count("/"), named or 0, source.name

    identified: dict[str, File] = {}
    ordered = sorted(sources, key=order)
    for source in ordered:
        file = identified[source.name] = identifier.identify(source)
        if file.format or file.message:
            return source, identified
    readable = (s for s in ordered if identified[s.name].format_id != UNKNOWN)
    return next(readable, ordered[0]), identified
