"""A file as one tree of byte ranges, from its framing down to single values."""

from wirebook_explorer.tree.item import TreeItem, descend, walk
from wirebook_explorer.tree.roots import root_item

__all__ = ["TreeItem", "descend", "root_item", "walk"]
