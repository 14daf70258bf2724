"""Whatever a lens reads by name is in its `needs`, so that a rename fails the build."""

import re
import sys
from functools import cache
from pathlib import Path

import pytest

from fuzz.reader import Reader
from support.documents import analysed, builtin_schema
from support.samples import builtin_samples
from wirebook_explorer import lenses
from wirebook_explorer.document import contents
from wirebook_explorer.tree import root_item, walk
from wirebook_explorer.wire.columns.reader import Columns
from wirebook_explorer.wire.node import Node

READERS = [(Node, "spans"), (Node, "has"), (Node, "which"), (Columns, "__getitem__")]


@cache
def words_in_strings(path):
    return set(re.findall(r"\w+", " ".join(re.findall(r'"(.*?)"', Path(path).read_text("utf-8")))))


def is_spelt_by_a_lens(name):
    """False for a name that came from the schema, as when all the fields present are listed."""
    frame = sys._getframe()
    while frame and not frame.f_globals["__name__"].startswith(lenses.__name__):
        frame = frame.f_back
    return frame and name in words_in_strings(frame.f_code.co_filename)


def is_needed_by_the_lens_that_checks(name):
    """Identifying a file runs the checks of other formats' lenses too."""
    frame = sys._getframe()
    while frame and frame.f_code is not contents._run_check.__code__:
        frame = frame.f_back
    return frame and name in lenses.lens_of(frame.f_locals["format"]).needs


@pytest.fixture
def names_read(monkeypatch):
    names = set()

    def recording(method):
        def record(self, name):
            full_name = f"{self.type.full_name}.{name}"
            is_ours = not self.type.map_entry and is_spelt_by_a_lens(name)
            if is_ours and not is_needed_by_the_lens_that_checks(full_name):
                names.add(full_name)
            return method(self, name)

        return record

    for reader, method in READERS:
        monkeypatch.setattr(reader, method, recording(getattr(reader, method)))
    return names


def has_a_lens(sample):
    return sample.format == "" or builtin_schema().formats[sample.format].lens


@pytest.mark.parametrize("id", [id for id, one in builtin_samples().items() if has_a_lens(one)])
def test_every_field_read_is_needed(id, names_read):
    files = builtin_samples()[id].files
    document = analysed(files)
    document.summary()
    for _, item in walk(root_item(document.file, document.lens)):
        assert isinstance(item.value, str)
    Reader(files).look_at_everything()
    assert names_read
    assert sorted(names_read - set(document.lens.needs)) == []
