"""A bundle's index: a LevelDB-style table of sorted keys and their values.

    data blocks | metaindex block | index block | footer

The footer locates the index block, which locates the data blocks. When either is lost, `salvage`
finds the data blocks by reading from the start.
"""

from wirebook_explorer.framing.bundle.blocks import Entry
from wirebook_explorer.framing.bundle.table import Bundle, BundleIndex
from wirebook_explorer.framing.bundle.writer import write_bundle_index

__all__ = ["Bundle", "BundleIndex", "Entry", "write_bundle_index"]
