"""Wirebook: reference pages and a file explorer from one set of `.proto` schemas.

The names here are the whole Python API. Every module is private.
"""

from wirebook.api.comparing import compare
from wirebook.api.document import Document, open
from wirebook.errors import BuildError
from wirebook_explorer.core.problems import InputError, Problem, TransferError

__all__ = ["BuildError", "Document", "InputError", "Problem", "TransferError", "compare", "open"]
