"""All of a site's pages and files, short of the theme around them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wirebook.disk.files import read_text
from wirebook.errors import unknown
from wirebook.schema import locate
from wirebook.schema.diff.versions import Version
from wirebook.site.changes.history import CHANGES, History
from wirebook.site.changes.listing import changes_page
from wirebook.site.changes.marks import MarkedSections
from wirebook.site.changes.old_addresses import forwarding_pages, old_names
from wirebook.site.examples.guides import Guides
from wirebook.site.examples.samples import Sample, build_samples
from wirebook.site.examples.sources import Sources
from wirebook.site.hiding import hide_definitions
from wirebook.site.navigation import Navigation
from wirebook.site.page import Page
from wirebook.site.project import Project
from wirebook.site.reference.generated import (
    Package,
    own_services,
    own_tree,
    plan_packages,
    reference_pages,
)
from wirebook.site.reference.methods import PROTOSET
from wirebook.site.reference.places import Places
from wirebook.site.reference.sections import Sections
from wirebook.site.writing.blocks import Blocks
from wirebook.site.writing.directives import Directives
from wirebook.site.writing.documents import Document, read_pages
from wirebook.site.writing.placing import place_definitions
from wirebook.site.writing.render import Rendering


@dataclass(slots=True)
class Content:
    pages: list[Page]
    files: dict[str, bytes]
    """By address."""
    places: Places
    navigation: Navigation
    samples: list[Sample]
    operators: str | None = None
    """The address of the index of operators, if the site has one."""
    old_names: dict[str, str] = field(default_factory=dict)
    """An address for each full name that only the version given with `--since` has."""


def make_content(project: Project, since: Version | None = None) -> Content:
    unhidden = project.schema
    hide_definitions(project)
    history = History(since, project, unhidden) if since else None
    documents, files = read_pages(project)
    places = Places(project.schema, project.proto_files)
    place_definitions(project, documents, places)
    packages = plan_packages(project, places)
    format_pages = _format_pages(project, documents)
    sections = (
        MarkedSections(project, places, format_pages, history)
        if history
        else Sections(project, places, format_pages)
    )
    sources = Sources(project.schema, project.config.subfolder("samples"))
    samples = build_samples(project, sources)
    files |= {path: data for one in samples for path, data in one.published().items()}
    if project.schema.services:
        files[PROTOSET] = project.schema.descriptors
    blocks = Blocks(project, places, sources, Guides(project, samples))
    directives = Directives(project, sections, documents, packages, samples, blocks)
    blocks.run_guides(token for document in documents for token in document.tokens)
    for document in documents:
        Rendering(document, directives).finish()
    pages = {document.page.address: document.page for document in documents}
    for page in (
        *_standing_pages(project, packages, places),
        *reference_pages(project, sections, packages),
        *(directives.operators.pages if directives.operators else []),
        *([changes_page(project, history, places)] if history else []),
    ):
        written = pages.setdefault(page.address, page)
        if written is not page and page.kind != "home":
            message = f"Wirebook itself writes `{page.address}`: rename this file"
            project.complain(message, written.origin)
            pages[page.address] = page
    for path in files.keys() & {page.path for page in pages.values()}:
        project.complain("a page has the same address: rename this file", f"pages/{path}")
    navigation = Navigation(project, documents, packages, [CHANGES] if history else [])
    content = Content(list(pages.values()), files, places, navigation, samples)
    content.operators = directives.operators.address if directives.operators else None
    if history:
        content.old_names = old_names(history, places)
        moved = forwarding_pages(project, history, places.addresses | content.old_names)
        content.pages += (
            one for one in moved if one.address not in pages and one.path not in files
        )
    return content


def _format_pages(project: Project, documents: Sequence[Document]) -> dict[str, str]:
    """The address of each format's page. Schemas used without their site's pages have none."""
    written = {document.name.removesuffix(".md"): document.page.address for document in documents}
    addresses = {}
    for one in project.schema.formats.values():
        if one.page is None or not documents:
            continue
        if (name := one.page.removesuffix(".md")) in written:
            addresses[one.id] = written[name]
        else:
            message = unknown("page", f"{name}.md", (document.name for document in documents))
            project.complain(f"format `{one.id}`: {message}", *_where_named(project, one.page))
    return addresses


def _where_named(project: Project, page: str) -> tuple[Path | None, int | None]:
    """The line of formats.toml that names `page`."""
    file = locate(project.source, project.includes).formats
    lines = enumerate(read_text(file).split("\n") if file else (), 1)
    return file, next((n for n, line in lines if line.startswith("page") and page in line), None)


def _standing_pages(
    project: Project, packages: Sequence[Package], places: Places
) -> Iterator[Page]:
    config = project.config
    home = Page(address="", title=config.title, kind="home", summary=config.description)
    cards = [(package.link, ()) for package in packages if not package.is_dependency]
    services = [
        (replace(link, text=name), (package,) if package else ())
        for link in own_services(packages, places)
        for package, _, name in [link.text.rpartition(".")]
    ]
    home.body = project.templates.render(
        "parts/home.html", page=home, cards=cards, tree=own_tree(packages), services=services
    )
    yield home
    yield Page(address="explorer/", title="Explorer", kind="explorer")
    yield Page(address="ref/", title="Find a definition", kind="redirect")
