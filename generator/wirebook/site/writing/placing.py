"""`::: reference NAME...`: which written page takes which definitions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from markdown_it.token import Token

from wirebook.errors import unknown
from wirebook.site.page import Page
from wirebook.site.project import Project
from wirebook.site.reference.places import Places
from wirebook.site.writing.documents import Document, line_of
from wirebook_explorer.schema.model import Definition


@dataclass(slots=True)
class _Claim:
    definition: Definition
    strength: int
    """How exactly it was named: by a file, then by an enclosing message, then by its own name."""
    page: Page
    directive: Token


def place_definitions(project: Project, documents: Sequence[Document], places: Places) -> None:
    """Give each `reference` directive its `meta["definitions"]`, and each of those its page."""
    claims = [
        claim
        for document in documents
        for token in document.tokens
        if token.type == "directive" and token.info == "reference"
        for claim in _claims(project, places, document.page, token)
    ]
    best: dict[Definition, _Claim] = {}
    for claim in sorted(claims, key=lambda one: -one.strength):
        first = best.setdefault(claim.definition, claim)
        if first is not claim and first.strength == claim.strength:
            _complain_of_repeat(project, first, claim)
    for claim in claims:
        if best[claim.definition] is claim:
            claim.directive.meta["definitions"].append(claim.definition)
            places.put(claim.definition, claim.page.address)


def _claims(project: Project, places: Places, page: Page, token: Token) -> Iterator[_Claim]:
    token.meta["definitions"] = []
    names = token.content.replace(",", " ").split()
    if not names:
        project.complain("`reference` needs names or .proto files", page.origin, line_of(token))
    for name in names:
        if named := places.placeable.get(name):
            strength = name.count(".") + 1
            yield from (_Claim(one, strength, page, token) for one in places.with_nested(named))
        elif files := sorted(file for file in project.schema.files if fnmatchcase(file, name)):
            strength = 0 if name in files else -1
            for file in files:
                yield from (_Claim(one, strength, page, token) for one in places.in_file(file))
        else:
            known = [*places.placeable, *project.schema.files]
            what = "message, enum, service, extension or .proto file"
            project.complain(unknown(what, name, known), page.origin, line_of(token))


def _complain_of_repeat(project: Project, first: _Claim, second: _Claim) -> None:
    definition = first.definition
    by_file = first.strength <= 0
    if by_file or first.strength == definition.full_name.count(".") + 1:
        name = definition.file if by_file else definition.full_name
        message = f"`{name}` is already placed at {first.page.origin}:{line_of(first.directive)}"
        project.complain(message, second.page.origin, line_of(second.directive))
