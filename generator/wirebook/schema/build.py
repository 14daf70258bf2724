"""Compiling and linking a source's schemas, and adding what its `formats.toml` declares."""

from __future__ import annotations

from dataclasses import replace

from wirebook.schema.descriptors import descriptors_of
from wirebook.schema.formats.reading import apply_formats
from wirebook.schema.sources import Sources
from wirebook_explorer.linker.link import link
from wirebook_explorer.schema.model import Schema


def build_schema(sources: Sources) -> Schema:
    """Everything but the digest. It is compiled from the text that the source pages show."""
    schema = link(descriptors_of(sources.without_private_comments()))
    if sources.location.formats is not None:
        apply_formats(sources.location.formats, schema)
    return replace(schema)  # Constructing it again links what has been added since.
