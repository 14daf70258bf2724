"""What changed between two versions of some schemas, and what each change breaks."""

from __future__ import annotations

from wirebook.schema.diff.changes import Breaks, Change, Impact
from wirebook.schema.diff.compare import compare

__all__ = ["Breaks", "Change", "Impact", "compare"]
