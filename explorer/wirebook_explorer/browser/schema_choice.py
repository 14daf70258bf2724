"""Which of several schemas a document is read with: the site's, or one of the visitor's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import ChoiceError, Problem, ReadError
from wirebook_explorer.core.source import Source
from wirebook_explorer.document.contents import Contents
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify import criteria
from wirebook_explorer.identify.readings import Reading
from wirebook_explorer.identify.request import Request
from wirebook_explorer.schema.model import Schema


def open_with_best(
    site: Schema, own: Sequence[Schema], sources: Sequence[Source], options: dict[str, Any]
) -> Job[Document]:
    """Open the files with each schema, and keep the document whose message fits best.

    Among equals, one of the site's formats comes first, then the visitor's schemas in their order,
    and then the site's other messages. `options` is `OpenOptions` in protocol.d.ts.
    """
    documents, refusals = [], []
    found = {
        "is_folder": options.get("isFolder", False),
        "pattern": options.get("pattern"),
        "problems": [Problem(**problem) for problem in options.get("problems", ())],
    }
    for schema in (site, *own):
        try:
            request = Request.of(
                schema, options.get("as"), options.get("layers"), options.get("page", ())
            )
            contents = Contents(schema, sources, presumes=True, **found)
            documents.append((yield from contents.open(request, options.get("item"))))
        except ChoiceError as refusal:  # Another schema may have the message that was asked for.
            refusals.append(refusal)
    if not documents:
        raise refusals[0]
    typed = [document for document in documents if document.file.message]
    if len(typed) < 2:
        return (typed or documents)[0]
    typed.sort(key=lambda document: (not document.file.format, document.schema is site))
    try:
        return _best_of(typed)
    except ReadError:
        return typed[0]  # It reports why the file cannot be read.


def _best_of(documents: list[Document]) -> Document:
    by_reading = {_reading_of(document): document for document in documents}
    first, *rivals = by_reading
    if documents[0].file.format:
        rivals = [rival for rival in rivals if _may_displace(rival, first)]
    return by_reading[criteria.best_of([first, *rivals], criteria.PREFERENCES)[0]]


def _may_displace(rival: Reading, format: Reading) -> bool:
    """A format has views of its own, so it gives way only to another message that explains more.

    Otherwise `repeated bytes`, which finds no fault in anything, would claim every damaged model.
    """
    assert rival.type
    assert format.type
    return (
        rival.candidate.source.name == format.candidate.source.name
        and rival.type.full_name != format.type.full_name
        and rival.evidence.known > format.evidence.known
    )


def _reading_of(document: Document) -> Reading:
    """Without the rules of a format, since only the site has those."""
    assert document.file.message
    return document.folder.identifier.reading_as(document.file, document.file.message)
