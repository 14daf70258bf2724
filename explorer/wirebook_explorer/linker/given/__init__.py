"""Linking the schemas that a visitor gives to the explorer, where there is no protoc.

Each `.proto` text, and each file of a descriptor set, becomes a `Draft`. `imports` finds which
drafts import which, `names` spells their types in full, and `assembly` hands them to the linker.
"""

from wirebook_explorer.linker.given.assembly import Linked, link_given
from wirebook_explorer.linker.given.problems import SchemaProblem

__all__ = ["Linked", "SchemaProblem", "link_given"]
