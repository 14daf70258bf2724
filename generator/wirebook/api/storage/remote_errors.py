"""What the errors of fsspec's file systems mean to someone who is reading a file."""

from __future__ import annotations

from wirebook_explorer.core.problems import TransferError

_INSTALL = "In Wirebook's clone, run: pip install '.[remote]'"
_REFUSALS = (401, 403)


class RefusedError(TransferError):
    """The server was reached, and would not allow it."""


class ChangedError(Exception):
    """A file is no longer the one that was listed."""


def missing_package(scheme: str, error: ImportError) -> str:
    if error.name == "fsspec" or scheme in ("s3", "s3a", "http", "https"):
        return f"Reading {scheme}:// URLs needs the extra wirebook[remote]. {_INSTALL}"
    return f"Reading {scheme}:// URLs needs another package. {str(error).rstrip('.')}."


def is_refusal(error: BaseException) -> bool:
    return isinstance(error, PermissionError) or getattr(error, "status", None) in _REFUSALS


def explained(error: Exception) -> str:
    """Sentences that say what went wrong, and what to do."""
    said = str(getattr(error, "message", "") or error).rstrip(".") or type(error).__name__
    if type(error).__name__ == "NoCredentialsError":
        return (
            "No credentials were found. Give them as for the `aws` command, or set "
            "FSSPEC_S3_ANON=true for a public bucket."
        )
    if is_refusal(error):
        return f"Access was refused: {said}. Check your credentials, and what they may read."
    if isinstance(error, FileNotFoundError):
        return "It was removed while it was read."
    if isinstance(error, ChangedError) or type(error).__name__ == "FileExpired":
        return "It changed while it was read. Try again once it is whole."
    if isinstance(error, ValueError) and said.startswith("Protocol not known"):
        return "fsspec knows no such scheme."
    return f"The transfer failed: {said}."
