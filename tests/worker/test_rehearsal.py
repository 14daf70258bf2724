from support.documents import builtin_schema
from wirebook_explorer.browser import rehearsal


def test_it_runs_to_its_end(monkeypatch):
    monkeypatch.setattr(rehearsal, "_SECONDS", 600)
    labels = {progress.label for progress in rehearsal.rehearse(builtin_schema(), lambda: True)}
    assert {"Calling NumPy", "Measuring", "Searching"} <= labels


def test_it_gives_way_at_once():
    answers = iter([True, True, False])
    assert len(list(rehearsal.rehearse(builtin_schema(), answers.__next__))) == 2
