"""The shared cases: inputs that people have brought, each with a command and its right result."""

import csv

import pytest

from support import shared

CASES = shared.SHARED / "cases"
needs_cases = pytest.mark.skipif(
    not CASES.is_dir(), reason="the cases are absent; set WIREBOOK_SHARED"
)


def commands(topic):
    """The command line of each case, by its file."""
    if not CASES.is_dir():
        return {}
    with (CASES / "EXPECTED.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["file"]: row["command"].split() for row in rows if row["topic"] == topic}
