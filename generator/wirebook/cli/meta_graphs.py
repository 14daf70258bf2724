"""Choosing one of a SavedModel's meta graphs, for `inspect` and `export`."""

from __future__ import annotations

import click

from wirebook.cli.console import safe
from wirebook_explorer.core.wording import listed
from wirebook_explorer.document.document import Document

tags_option = click.option(
    "--tags",
    metavar="A,B",
    help="Which meta graph of a SavedModel to read, by all of its tags. Default: serve.",
)


def choose_meta_graph(document: Document, tags: str) -> None:
    """As in TensorFlow, the tags must be exactly those of a meta graph, in any order."""
    from wirebook_explorer.lenses.tensorflow.graph_lens import MetaGraphLens

    wanted = {tag.strip() for tag in tags.split(",")} - {""}
    for lens in document.lenses:
        if not isinstance(lens, MetaGraphLens):
            message = f"{document.file.format_id} has no meta graphs to choose from."
            raise click.BadParameter(message, param_hint="--tags")
        offered = lens.tags()
        matches = [index for index, each in enumerate(offered) if set(each) == wanted]
        if not matches:
            message = f"no meta graph has just those tags. There is {_spelt(offered)}."
            raise click.BadParameter(message, param_hint="--tags")
        lens.choose(matches[0])


def mention_other_meta_graphs(document: Document) -> None:
    summary = document.summary()
    if others := [tags for tags in summary.get("meta_graphs", ()) if tags != summary["tags"]]:
        note = (
            f"Reading the meta graph {_spelt([summary['tags']])}. Not read: {_spelt(others)}. "
            "Choose with --tags."
        )
        click.echo(note, err=True)


def _spelt(meta_graphs: list[list[str]]) -> str:
    """Each one's tags, as `--tags` takes them."""
    return safe(listed([f"'{','.join(tags)}'" for tags in meta_graphs], "and"))
