"""What a stream without checksums is told about its messages, to find its way past damage."""

from __future__ import annotations

from dataclasses import dataclass

from wirebook_explorer.core.limits import SALVAGE_BYTES, SALVAGE_FIELDS
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify import schemaless
from wirebook_explorer.identify.probe import Probe
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire import guess

_FIELDS_WEIGHED = 64


@dataclass
class Messages:
    """Of one type or, without one, of any."""

    type: Message | None
    reach: int = SALVAGE_BYTES
    budget: int = SALVAGE_FIELDS

    def parses(self, source: Source, start: int, end: int) -> bool:
        return schemaless.parses(source, start, end)

    def vouches(self, source: Source, start: int, end: int) -> bool:
        if not guess.is_message(source, start, end):
            return False
        if self.type is None:
            return True
        return Probe(source, self.type, budget=_FIELDS_WEIGHED).run([(start, end)]).is_clean
