"""Real and awkward files that are kept outside the project. Tests skip when they are absent."""

import csv
import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("WIREBOOK_SHARED") or ROOT.parent / "shared").resolve()
CORPUS = SHARED / "corpus"
AWKWARD = SHARED / "awkward"


def _rows(path):
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def manifest():
    """A row for each corpus file: `path`, `true_message`, `expect_format`, `expect_message`."""
    rows = _rows(CORPUS / "MANIFEST.tsv")
    for row in rows:
        # The manifest is older than this format, and expects plain protobuf.
        if row["true_message"] == "google.protobuf.FileDescriptorSet":
            row.update(expect_format="descriptor-set", expect_message=row["true_message"])
    return rows


def expectations():
    """A row for each awkward file: `file`, `format`, `exit`, `records`, `offset`, `mentions`."""
    return _rows(AWKWARD / "EXPECTED.tsv")


def corpus_paths(*formats):
    """Paths within the corpus of the files that have one of these formats."""
    return [row["path"] for row in manifest() if row["expect_format"] in formats]
