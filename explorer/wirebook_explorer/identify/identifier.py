"""Finding the best reading of a file, and making a `File` of it."""

from __future__ import annotations

from dataclasses import replace

from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify import criteria, diagnosis, verdict
from wirebook_explorer.identify.candidates import Candidate, find_candidates
from wirebook_explorer.identify.files import File, StreamFile, UnknownFile
from wirebook_explorer.identify.readings import LensCheck, Reader, Reading
from wirebook_explorer.identify.registry import LAYERS
from wirebook_explorer.identify.request import Request
from wirebook_explorer.layers.base import Layer
from wirebook_explorer.schema.model import Message, Schema


class Identifier:
    def __init__(self, schema: Schema, check: LensCheck) -> None:
        self.schema, self._check = schema, check

    def identify(self, source: Source, request: Request = Request()) -> File:  # noqa: B008
        try:
            return self._identify(source, request)
        except ReadError as error:
            return UnknownFile(stored=source, source=source, reasons=[str(error)])

    def likely_messages(self, file: File) -> list[Message]:
        """Those of all the schemas' messages that could be this file's, the best first."""
        readings = Reader(self.schema, Request(), self._check).ranked_messages(_as_it_is(file))
        fitting = (reading for reading in readings if not criteria.objection(reading))
        return [reading.type for reading in criteria.ranked(fitting) if reading.type]

    def reading_as(self, file: File, type: Message) -> Reading:
        """How a message alone fits the file, without the rules of any format."""
        return Reader(self.schema, Request(), self._check).as_type(_as_it_is(file), None, type)

    def fits(self, file: File, type: Message) -> bool:
        """Whether the file's first messages are of this type, with no field unknown or amiss."""
        evidence = self.reading_as(file, type).evidence
        return not (evidence.unknown or evidence.faults or evidence.damage)

    def _identify(self, source: Source, request: Request) -> File:
        reader = Reader(self.schema, request, self._check)
        candidates = find_candidates(self.schema, source, request)
        eligible: list[Reading] = []
        rejected: list[Reading] = []
        for candidate in candidates:
            typed = list(reader.typed(candidate))
            fitting = [reading for reading in typed if not criteria.objection(reading)]
            rejected += [reading for reading in typed if reading not in fitting]
            # Text that uses another schema's names is not protobuf without a schema.
            if not fitting and not candidate.named:
                untyped = reader.schemaless(candidate)
                fitting = [] if criteria.objection(untyped) else [untyped]
            eligible += fitting
        tied = criteria.best_of(eligible, criteria.PREFERENCES)
        best = tied[0] if tied else None
        if container := self._container_to_assume(request, best):
            return self._identify(source, replace(request, layers=container))
        candidates = [each for each in candidates if not each.is_assumed]
        if unknown := diagnosis.diagnose(source, candidates, best, request):
            return unknown
        if best is None:  # The user has said what it is, and nothing shows that it is not.
            tied = [reader.schemaless(diagnosis.most_certain(candidates))]
        return verdict.make_file(source, tied, rejected, reader)

    def _container_to_assume(self, request: Request, best: Reading | None) -> tuple[Layer] | None:
        """The framing of a format that the user chose, if nothing else can be made of the file."""
        format = request.choice and request.choice.format
        if not format or format.container == "message" or request.layers is not None:
            return None
        is_readable = best is not None and (best.is_sound or best.candidate.layers)
        return None if is_readable else (LAYERS[format.container],)


def _as_it_is(file: File) -> Candidate:
    records = file.stream if isinstance(file, StreamFile) else None
    return Candidate((), file.source, records, is_requested=True)
