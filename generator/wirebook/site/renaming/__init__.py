"""Rewriting a site's own files after its schemas have renamed something."""

from __future__ import annotations

from wirebook.site.renaming.files import Rewrite, plan_rewrites
from wirebook.site.renaming.names import Renames

__all__ = ["Renames", "Rewrite", "plan_rewrites"]
