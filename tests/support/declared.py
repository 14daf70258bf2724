"""A small profile format that uses every kind of declaration."""

import shutil
from functools import cache
from pathlib import Path

import wirebook.schema
from support.documents import encode

FOLDER = Path(__file__).parents[1] / "fixtures" / "declared"
PROFILE = """
samples { stack: [7, 9] thread: 5 spent: 1500 }
samples { stack: [9] thread: 5 }
functions { id: 9 name: 1 file: 3 }
functions { id: 7 name: 2 file: 3 caller: 9 }
strings: ["", "main", "work", "app.go"]
threads { key: 5 value { name: "ui" } }
started: 1632313968845909000
"""


@cache
def schema():
    return wirebook.schema.load(FOLDER)


def encoded(text=PROFILE, message="prof.Profile"):
    return encode(message, text, schema())


def packet(port, payload):
    """As text format."""
    return f'packets {{ port: {port} payload: "{"".join(f"{chr(92)}{b:03o}" for b in payload)}" }}'


def edited(folder, *replacements):
    """A copy of the schemas, with pairs of old and new text replaced in its formats.toml."""
    shutil.copytree(FOLDER, folder)
    text = (folder / "formats.toml").read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (folder / "formats.toml").write_text(text, "utf-8")
    return folder
