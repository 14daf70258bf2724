"""Puts the theme around each page, and checks the links of the result."""

from __future__ import annotations

from jinja2.utils import htmlsafe_json_dumps

from wirebook.assets import CONTENT_POLICY, ExplorerAssets
from wirebook.site.content import Content
from wirebook.site.links import LinkCheck
from wirebook.site.page import Heading, Page
from wirebook.site.project import Project
from wirebook.site.search import compact_json, protobuf_names, reference_index, search_index
from wirebook.site.theme_files import index_address, theme_assets

_TEMPLATES = {"explorer": "explorer.html", "redirect": "ref.html"}


def lay_out(
    project: Project, content: Content, explorer: ExplorerAssets | None, *, offline: bool = True
) -> dict[str, bytes]:
    """Every file of the site by its path, but for `explorer`'s, which a mere check goes without.

    With `offline`, browsers are asked to keep the explorer for use without a connection.
    """
    theme = theme_assets(project.config)
    aliases = protobuf_names(content.places)
    by_name = {
        "search": search_index(content.pages, project.schema, content.places),
        "names": reference_index(content.places),
        "aliases": compact_json(content.old_names | aliases),
        "files": compact_json(sorted(content.files)),
    }
    indexes = {index_address(name, index): index for name, index in by_name.items()}
    # GitHub Pages would otherwise drop every path that starts with an underscore.
    files = {**content.files, **theme.files, **indexes, ".nojekyll": b""}
    addresses = {
        **dict(zip(by_name, indexes, strict=True)),
        "samples": [sample.described() for sample in content.samples],
        "operators": content.operators,
        "offline": offline,
        **(_explorer_addresses(explorer) if explorer else {}),
    }
    for_scripts = htmlsafe_json_dumps(addresses)
    startup = explorer.startup if explorer else []
    documents = {
        page.path: str(
            project.templates.render(
                _TEMPLATES.get(page.kind, "page.html"),
                site=project.config,
                page=page,
                theme=theme,
                policy=CONTENT_POLICY,
                digest=project.schema.digest,
                for_scripts=for_scripts,
                explorer=explorer,
                sidebar=content.navigation.sidebar(page),
                section=content.navigation.section_of(page),
                neighbours=content.navigation.neighbours(page),
                contents=_contents(page),
            )
        )
        for page in content.pages
    }
    samples = {sample.id for sample in content.samples}
    names = content.places.addresses | aliases
    check = LinkCheck(project, documents, {*files, *startup}, names, samples, content.files)
    check.run(content.pages)
    return files | {path: text.encode() for path, text in documents.items()}


def _explorer_addresses(explorer: ExplorerAssets) -> dict[str, str]:
    return {
        "entry": explorer.entry,
        "stylesheet": explorer.stylesheet,
        "manifest": explorer.manifest,
        "minisearch": explorer.vendor["minisearch"],
    }


def _contents(page: Page) -> list[Heading]:
    listed = [heading for heading in page.headings if heading.level <= 3 or heading.kind]
    return listed if len(listed) > 1 and page.kind != "home" else []
