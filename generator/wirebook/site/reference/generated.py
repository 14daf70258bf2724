"""Pages that nobody writes: one for each file and package, their index, and those of methods."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote

from wirebook.schema.proto_text import read_proto
from wirebook.site.highlight import numbered_lines
from wirebook.site.page import Heading, Link, Page, folder_name, plain_name, unique
from wirebook.site.project import Project
from wirebook.site.reference import comments
from wirebook.site.reference.package_tree import MOST_WITHOUT_A_TREE, Branch, package_tree
from wirebook.site.reference.places import Places, is_map_entry, kind_of, members
from wirebook.site.reference.rows import lines
from wirebook.site.reference.sections import Sections
from wirebook.site.reference.versions import newest_first
from wirebook_explorer.core.wording import counted, listed
from wirebook_explorer.linker.privacy import public_source
from wirebook_explorer.schema.model import Definition, Method, ProtoFile, Service

INDEX = Link("Reference", "reference/")

# A file with more than this much in it (roughly, in characters of HTML) gets several pages.
_PAGE_WEIGHT = 300_000
_ROW_WEIGHT = 400
# A package with more definitions than this lists its pages instead of them.
_MOST_LISTED = 1200
# A page with more methods than this gives each of them a page of its own.
_MOST_METHODS = 12


@dataclass(slots=True)
class Part:
    """One generated page: what no written page took from a file."""

    file: ProtoFile
    link: Link
    definitions: list[Definition]
    methods: dict[Method, Link] = field(default_factory=dict)
    """Those that have pages of their own, beneath this one."""


@dataclass(slots=True)
class Package:
    link: Link
    is_dependency: bool
    files: list[ProtoFile]
    parts: list[Part] = field(default_factory=list)


def plan_packages(project: Project, places: Places) -> list[Package]:
    """Place every definition that is still without a page."""
    grouped: dict[tuple[bool, str], list[ProtoFile]] = defaultdict(list)
    for _, file in sorted(project.schema.files.items()):
        if not file.is_missing:
            grouped[file.is_dependency, file.package].append(file)
    packages, taken = [], set[str]()
    for (is_dependency, name), files in sorted(grouped.items()):
        address = f"{INDEX.address}{unique(folder_name(name or 'no-package'), taken)}/"
        defined = (one for file in files for one in places.in_file(file.name))
        link = Link(name or "No package", address, _census(defined))
        package = Package(link, is_dependency, files)
        _plan_parts(package, places)
        packages.append(package)
    return sorted(packages, key=lambda one: (one.is_dependency, newest_first(one.link.text)))


def own_tree(packages: Sequence[Package]) -> list[Branch]:
    """The site's own packages as a tree, or nothing if they are few enough to list."""
    own = [package.link for package in packages if not package.is_dependency]
    return package_tree(own) if len(own) > MOST_WITHOUT_A_TREE else []


def own_services(packages: Sequence[Package], places: Places) -> list[Link]:
    files = (file for package in packages if not package.is_dependency for file in package.files)
    defined = (one for file in files for one in places.in_file(file.name))
    services = (one for one in defined if isinstance(one, Service))
    return [replace(_entry(one, places), text=one.full_name) for one in services]


def reference_pages(
    project: Project, sections: Sections, packages: list[Package]
) -> Iterator[Page]:
    page = Page(address=INDEX.address, title=INDEX.text, kind="reference")
    own = [package.link for package in packages if not package.is_dependency]
    imported = [package.link for package in packages if package.is_dependency]
    page.body = project.templates.render(
        "parts/index.html",
        page=page,
        own=own,
        tree=own_tree(packages),
        services=own_services(packages, sections.places),
        imported=imported,
    )
    yield page
    for package in packages:
        yield _package_page(project, sections.places, package)
        for part in package.parts:
            yield _part_page(project, sections, package, part)
            yield from _method_pages(project, sections, package, part)
        with_source = (file for file in package.files if file.name in sections.places.sources)
        yield from (_source_page(project, sections, package, file) for file in with_source)


def _census(definitions: Iterable[Definition]) -> str:
    kinds = Counter(map(kind_of, definitions))
    order = ("service", "message", "enum", "extension")
    return listed(counted(kinds[kind], kind) for kind in order if kinds[kind])


def _plan_parts(package: Package, places: Places) -> None:
    taken = {"index.html"}
    names = Counter(PurePosixPath(file.name).name for file in package.files)
    for file in package.files:
        path = PurePosixPath(file.name)
        left = [one for one in places.in_file(file.name) if one.full_name not in places.addresses]
        for number, definitions in enumerate(_page_sized(left), 1):
            address = f"{package.link.address}{unique(folder_name(path.stem), taken)}/"
            title = path.name if names[path.name] == 1 else file.name
            link = Link(title if number == 1 else f"{title}, part {number}", address)
            package.parts.append(part := Part(file, link, definitions))
            for definition in definitions:
                places.put(definition, address)
            _plan_method_pages(part, places)


def _plan_method_pages(part: Part, places: Places) -> None:
    services = [one for one in part.definitions if isinstance(one, Service)]
    methods = [method for service in services for method in service.methods]
    taken = {"index.html"}
    for method in methods if len(methods) > _MOST_METHODS else ():
        name = method.name if len(services) == 1 else places.title(method)
        part.methods[method] = Link(name, f"{part.link.address}{unique(folder_name(name), taken)}/")
        places.put(method, part.methods[method].address)


def _page_sized(definitions: list[Definition]) -> list[list[Definition]]:
    runs: list[list[Definition]] = []
    weight = _PAGE_WEIGHT
    for definition in definitions:
        size = sum(_ROW_WEIGHT + len(one.doc) for one in (definition, *members(definition)))
        if weight + size > _PAGE_WEIGHT and not (runs and is_map_entry(definition)):
            runs.append([])
            weight = 0
        runs[-1].append(definition)
        weight += size
    return runs


def _part_page(project: Project, sections: Sections, package: Package, part: Part) -> Page:
    page = Page(
        address=part.link.address,
        title=part.link.text,
        kind="reference",
        summary=comments.summary(
            part.file.doc, partial(sections.places.resolve, scope=part.file.package)
        ),
        trail=[INDEX, package.link],
        releases=project.releases_of([part.file.name]),
    )
    rows = sections.rows_for(page)
    page.body = project.templates.render(
        "parts/file.html",
        page=page,
        file=part.file,
        source=sections.places.sources.get(part.file.name),
        meaning=rows.comment(part.file.doc, part.file.package),
        options=lines(rows.options(part.file.options)),
        sections=sections.render(part.definitions, page, level=2),
    )
    return page


def _method_pages(
    project: Project, sections: Sections, package: Package, part: Part
) -> Iterator[Page]:
    for method, link in part.methods.items():
        service = project.schema.services[method.full_name.rpartition(".")[0]]
        page = Page(
            address=link.address,
            title=sections.places.title(method),
            kind="method",
            summary=_entry(method, sections.places).summary,
            trail=[INDEX, package.link, _entry(service, sections.places)],
            releases=project.releases_of([part.file.name]),
        )
        page.body = sections.render([method], page, level=1)
        yield page


def _package_page(project: Project, places: Places, package: Package) -> Page:
    page = Page(
        address=package.link.address,
        title=package.link.text,
        kind="reference",
        summary=package.link.summary,
        trail=[INDEX],
        releases=project.releases_of(file.name for file in package.files),
    )
    if sum(len(places.in_file(file.name)) for file in package.files) > _MOST_LISTED:
        parts = [replace(part.link, summary=_census(part.definitions)) for part in package.parts]
        page.body = project.templates.render("parts/large-package.html", page=page, parts=parts)
        return page
    files, taken = [], set[str]()
    with_services = {service.file for service in project.schema.services.values()}
    for file in sorted(package.files, key=lambda one: one.name not in with_services):
        path = PurePosixPath(file.name)
        heading = Heading(2, path.name, unique(f"file-{plain_name(path.stem)}", taken), "file")
        defined = [one for one in places.in_file(file.name) if not is_map_entry(one)]
        entries = [(kind_of(one), _entry(one, places)) for one in defined]
        page.headings.append(heading)
        files.append((heading, file.name, places.sources.get(file.name), entries))
    page.body = project.templates.render(
        "parts/package.html", page=page, files=files, is_dependency=package.is_dependency
    )
    return page


def _entry(definition: Definition, places: Places) -> Link:
    address = places.addresses[definition.full_name]
    summary = comments.summary(definition.doc, partial(places.resolve, scope=definition.full_name))
    return Link(places.title(definition), address, summary)


def _source_page(project: Project, sections: Sections, package: Package, file: ProtoFile) -> Page:
    places = sections.places
    page = Page(
        address=places.sources[file.name],
        title=file.name,
        kind="source",
        trail=[INDEX, package.link],
        releases=project.releases_of([file.name]),
    )
    text = public_source(read_proto(project.proto_files[file.name]))
    numbered = numbered_lines("\n".join(line.rstrip() for line in text.split("\n")), "proto")
    imports = [Link(name, places.sources[name]) for name in file.imports if name in places.sources]
    roots = (root for start, root in project.config.upstream.items() if file.name.startswith(start))
    upstream = next((f"{root.rstrip('/')}/{quote(file.name)}" for root in roots), None)
    page.body = project.templates.render(
        "parts/source.html",
        page=page,
        lines=numbered,
        imports=imports,
        upstream=upstream,
        repository=sections.repository.address(file.name),
    )
    return page
