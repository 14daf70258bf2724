"""Several documents in one session, and one that takes another's place."""

import gc
import gzip
import json
import weakref

import pytest

from support.documents import builtin_schema, encode
from support.examples import example, tfrecord
from support.shell import GRAPH, chain
from wirebook_explorer.browser.document_view import DocumentView
from wirebook_explorer.browser.session import Session
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.contents import open_sources

NODE = encode("tensorflow.NodeDef", 'name: "n"')


def test_closing_one_document_frees_its_bytes_and_leaves_the_other():
    session, source = Session(builtin_schema()), BytesSource(GRAPH, "first")
    first = json.loads(finish(session.open([source], {})).json)
    finish(session.call(first["tree"]["handle"], "select", {"index": 1}))
    held_for_first = session.views_held
    second = json.loads(finish(session.open([BytesSource(chain(3), "second")], {})).json)
    held_for_second = session.views_held - held_for_first

    source = weakref.ref(source)
    gc.collect()
    assert source()
    session.close(first["handle"])
    assert (source(), session.views_held) == (None, held_for_second)
    rows = finish(session.call(second["tree"]["handle"], "rows", {"start": 0, "count": 9}))
    assert "n2" in rows.json


@pytest.mark.parametrize(
    ("files", "as_", "edited"),
    [
        ({"a": NODE}, "tensorflow.NodeDef", b""),
        ({"a": GRAPH}, "protobuf", chain(2)),
        ({"a": gzip.compress(GRAPH)}, None, gzip.compress(b"")),
        ({"a": tfrecord([example(n=1)])}, None, tfrecord([example()])),
        ({"a": GRAPH, "b": chain(1)}, None, NODE),
    ],
)
def test_a_replacement_is_read_as_the_original_was(files, as_, edited):
    sources = [BytesSource(data, name) for name, data in files.items()]
    view = DocumentView(open_sources(builtin_schema(), sources, as_))
    before, after = view.describe(), finish(view.replaced(BytesSource(edited, "a"))).describe()
    for key in ("format", "message", "layers", "path", "main"):
        assert after[key] == before[key], key
    assert (before["isUnsaved"], after["isUnsaved"], after["size"]) == (False, True, len(edited))
