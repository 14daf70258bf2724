import gc
import weakref

import pytest

from support.sessions import Page
from support.shell import GRAPH
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.views.basic import Download, Live, Text


def test_a_released_view_is_freed(monkeypatch):
    page, downloads = Page(GRAPH), weakref.WeakSet()
    monkeypatch.setattr(Download, "describe", lambda self: downloads.add(self) or {})
    saves = page.call(page.tree, "select", index=1)["saves"]
    assert len(downloads) == len(saves) == 3

    page.session.release(save["handle"] for save in saves)
    gc.collect()
    assert not downloads
    with pytest.raises(InputError, match="no longer open"):
        page.saved(saves[0])


def test_a_view_sent_twice_outlives_one_release_and_keeps_its_state():
    page = Page(GRAPH)
    rows = page.call(page.tree, "expand", index=1, open=True)
    again = page.call(page.document, "tree", file="file")
    page.session.release([page.tree["handle"]])
    assert page.call(again, "describe")["rowCount"] == rows > page.tree["rowCount"]


def test_a_live_view_changes_revision_only_with_its_view():
    first, second = Text("first"), Text("second")
    live = Live(iter([first, first, second]).__next__)
    assert [live.describe()["revision"] for _ in range(3)] == [1, 1, 2]
